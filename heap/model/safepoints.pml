/* The protocol of safepoints.cc, thread.cc and pmc_lock.cc, one shared access to a step.

   Each mutator attaches, does a few random things and detaches, while a collector's own thread
   stops them too. No wait has a time limit here, so a lost wake-up is a deadlock. Spin checks that
   every thread ends, that no mutator runs while it is taken for stopped, and that the lock has one
   owner. FAULT breaks the protocol on purpose. */

#ifndef MUTATORS
#define MUTATORS 2
#endif
#ifndef ACTIONS
#define ACTIONS 3
#endif
#ifndef FAULT
#define FAULT 0
#endif
#define NO_SECOND_LOOK 1
#define LOCK_WAIT_IS_NOT_SAFE 2
#define NO_WAKE_ON_LEAVING 3
#define NOBODY MUTATORS

mtype = { running, safe, stopped }

/* A thread PMC's sync_data. */
mtype state[MUTATORS] = safe;
bool stop[MUTATORS];
bool attached[MUTATORS];
bool turn;
/* A shared PMC's sync_data. */
byte owner = NOBODY;
bool sleepers;

/* Futexes. Only the thread itself sleeps on its poll word, and only the stopper on its state. */
bool asleep_on_poll[MUTATORS];
bool asleep_on_state[MUTATORS];
bool asleep_on_lock[MUTATORS];

/* For the assertions. */
bool taken_for_stopped[MUTATORS];
bool in_heap[MUTATORS];

inline futex_wait(asleep, unchanged) {
  atomic { asleep = (unchanged) };
  !asleep
}

inline enter_heap() {
  atomic { assert(!taken_for_stopped[self]); in_heap[self] = true }
}

inline leave(next) {
  in_heap[self] = false;
  state[self] = next;
  if
  :: stop[self] && FAULT != NO_WAKE_ON_LEAVING -> asleep_on_state[self] = false
  :: else
  fi
}

inline resume() {
  do
  :: stop[self] -> futex_wait(asleep_on_poll[self], stop[self])
  :: else ->
     state[self] = running;
     if
     :: !stop[self] || FAULT == NO_SECOND_LOOK -> break
     :: else -> state[self] = stopped; asleep_on_state[self] = false
     fi
  od;
  enter_heap()
}

inline poll() {
  if
  :: stop[self] -> leave(stopped); resume()
  :: else
  fi
}

inline lock_turn() { atomic { !turn; turn = true } }

inline take_turn() { leave(safe); lock_turn(); resume() }

#define TARGET(thread) (attached[thread] && thread != self && (only == NOBODY || only == thread))

/* Safepoints::Stop, for every other thread, or in a handshake for only one. */
inline stop_others() {
  if
  :: only = NOBODY
  :: only = (self + 1) % MUTATORS
  fi;
  for (other : 0 .. MUTATORS - 1) { stop[other] = TARGET(other) }
  for (other : 0 .. MUTATORS - 1) {
    do
    :: TARGET(other) && state[other] == running ->
       futex_wait(asleep_on_state[other], state[other] == running)
    :: else -> break
    od
  }
  atomic {
    for (other : 0 .. MUTATORS - 1) {
      taken_for_stopped[other] = TARGET(other);
      assert(!(taken_for_stopped[other] && in_heap[other]))
    }
  };
  for (other : 0 .. MUTATORS - 1) { atomic { taken_for_stopped[other] = false; stop[other] = false } }
  for (other : 0 .. MUTATORS - 1) { asleep_on_poll[other] = false }
  atomic { other = 0; only = 0; turn = false }
}

inline wait_for_lock() {
  other = owner;
  if
  :: atomic { other != NOBODY && owner == other -> sleepers = true };
     do
     :: owner == other && sleepers -> futex_wait(asleep_on_lock[self], owner == other && sleepers)
     :: else -> break
     od
  :: other == NOBODY || owner != other
  fi;
  other = 0
}

inline acquire() {
  poll();
  do
  :: atomic { owner == NOBODY -> owner = self }; break
  :: owner != NOBODY ->
     if
     :: FAULT == LOCK_WAIT_IS_NOT_SAFE -> wait_for_lock()
     :: else -> leave(safe); wait_for_lock(); resume()
     fi
  od
}

inline release() {
  atomic { assert(owner == self); owner = NOBODY; only = sleepers; sleepers = false };
  atomic {
    for (other : 0 .. MUTATORS - 1) { asleep_on_lock[other] = asleep_on_lock[other] && !only }
    other = 0;
    only = 0
  }
}

active [MUTATORS] proctype mutator() {
  byte self = _pid;
  byte left = ACTIONS;
  byte other, only;
  lock_turn();
  state[self] = running;
  attached[self] = true;
  turn = false;
  enter_heap();
  do
  :: left > 0 ->
     left--;
     if
     :: poll()
     :: leave(safe); resume()
     :: take_turn(); stop_others()
     :: owner != self -> acquire()
     :: owner == self -> release()
     fi
  :: else -> break
  od;
  if
  :: owner == self -> release()
  :: else
  fi;
  take_turn();
  atomic { attached[self] = false; in_heap[self] = false };
  turn = false
}

active proctype collector() {
  byte self = NOBODY;
  byte other, only;
  lock_turn();
  stop_others()
}
