#include "harness/statistics/student.h"

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

namespace gclab {
namespace {

using Student = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

}  // namespace

double StudentCritical(double degrees_of_freedom, double alpha) {
  return quantile(complement(Student(degrees_of_freedom), alpha / 2));
}

double StudentPValue(double degrees_of_freedom, double t) {
  return 2 * cdf(complement(Student(degrees_of_freedom), std::abs(t)));
}

}  // namespace gclab
