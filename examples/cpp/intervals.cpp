// Screens simulated predictors, then fits them all, with a progress bar and Ctrl-C to cancel.
//
//   intervals [ROWS COLUMNS]

#include <atomic>
#include <csignal>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "osre.hpp"

namespace {

std::atomic<bool> interrupted{false};

/// The result of `call(options)`, which draws a bar until it returns, and stops on Ctrl-C.
template <class Call>
auto watched(Call call) {
  osre::ProgressBar bar;
  const auto report = [&](std::string_view stage, double fraction) { return bar(stage, fraction) && !interrupted; };
  return call(osre::Options().on_progress(report));
}

void run(std::size_t rows, std::size_t cols) {
  std::mt19937_64 generator(1);
  std::normal_distribution<double> normal;
  std::vector<double> values(rows * cols), y(rows);
  for (double &value : values) value = normal(generator);
  for (std::size_t i = 0; i < rows; i++) y[i] = 2 * values.at(i) - values.at(rows + i) + normal(generator);
  const auto x = osre::MatrixView::column_major(values, rows, cols);

  const osre::Table scores = watched([&](const auto &options) { return osre::screen_gcps(x, y, options); });
  std::cout << scores.top(3).text({"column", "score", "p_value"}) << std::endl;
  const osre::Model model = watched([&](const auto &options) { return osre::fit_linear(x, y, options); });
  std::cout << model << std::endl;
  const auto fit = watched([&](const auto &options) { return model.explained_variance(osre::all, 0.95, options); });
  std::cout << "R squared is " << fit["share"][0] << '\n';
}

}  // namespace

int main(int argc, char **argv) {
  std::signal(SIGINT, [](int) { interrupted = true; });
  try {
    run(argc > 2 ? std::stoul(argv[1]) : 100, argc > 2 ? std::stoul(argv[2]) : 300);
  } catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
