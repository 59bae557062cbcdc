// The header's overhead over the bare C calls, for a fit and its table on one thread.

#include <cstdio>
#include <ctime>
#include <random>

#include "osre.hpp"

namespace {

template <class Work>
double cpu_milliseconds(Work work) {
  const std::clock_t start = std::clock();
  work();
  return 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

void compare(std::size_t rows, std::size_t cols, int repeats) {
  std::mt19937_64 generator(1);
  std::normal_distribution<double> normal;
  std::vector<double> values(rows * cols), y(rows);
  for (double &value : values) value = normal(generator);
  for (std::size_t i = 0; i < rows; i++) y[i] = 2 * values[i] + normal(generator);
  const auto options = osre::Options().set("threads", 1);
  const auto x = osre::MatrixView::column_major(values, rows, cols);

  const auto through_cpp = [&] {
    osre::fit_linear(osre::MatrixView::column_major(values, rows, cols), y, options).table();
  };
  const auto through_c = [&] {
    const osre_matrix c_x = {values.data(), rows, cols, 0, 0, OSRE_F64}, c_y = {y.data(), rows, 1, 0, 0, OSRE_F64};
    osre_model *model = nullptr;
    osre_table *table = nullptr;
    osre_fit_linear(&c_x, &c_y, options.get(), &model, nullptr);
    osre_model_table(model, 0.95, &table, nullptr);
    osre_table_free(table);
    osre_model_free(model);
  };
  double cpp = 1e300, c = 1e300;
  for (int repeat = 0; repeat < repeats; repeat++) {
    cpp = std::min(cpp, cpu_milliseconds(through_cpp));
    c = std::min(c, cpu_milliseconds(through_c));
  }
  std::printf("| C++ | %zu x %zu | %.3f | %.3f | %+.3f ms, %+.1f%% | %s |\n", rows, cols, c, cpp, cpp - c,
              100 * (cpp / c - 1), x.get()->data == values.data() ? "no" : "yes");
}

}  // namespace

int main() {
  std::puts("| Host | x | C, ms | Host, ms | Overhead | x copied |\n|---|---|---|---|---|---|");
  compare(30, 10, 2000);
  compare(200, 2000, 20);
}
