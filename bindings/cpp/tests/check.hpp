// Checks and data that the C++ tests share.

#ifndef OSRE_TESTS_CHECK_HPP
#define OSRE_TESTS_CHECK_HPP

#include <cmath>
#include <cstdlib>
#include <random>

#include "osre.hpp"

#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __LINE__)

inline void check(bool holds, const std::string &claim, int line) {
  if (holds) return;
  std::cerr << "line " << line << ": failed: " << claim << '\n';
  std::exit(1);
}

inline bool same(const osre::Table &left, const osre::Table &right) {
  const auto equal = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  const auto same_column = [&](const std::string &name) {
    return std::equal(left[name].begin(), left[name].end(), right[name].begin(), right[name].end(), equal);
  };
  const auto names = left.names();
  return names == right.names() && std::all_of(names.begin(), names.end(), same_column);
}

/// What `action` throws.
template <class Exception = osre::Error, class Action>
Exception thrown_by(Action action) {
  try {
    action();
  } catch (const Exception &exception) {
    return exception;
  }
  std::cerr << "nothing was thrown\n";
  std::exit(1);
}

/// Zeros and ones, which every element type can hold.
inline std::vector<double> coin_flips(std::size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<double> values(count);
  for (double &value : values) value = static_cast<double>(generator() & 1);
  return values;
}

#endif
