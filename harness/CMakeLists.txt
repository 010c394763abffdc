# The gclab command.
