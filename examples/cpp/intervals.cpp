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

osre::Model fit_with_progress(const osre::MatrixView &x, const osre::MatrixView &y) {
  osre::ProgressBar bar;
  const auto report = [&](std::string_view stage, double fraction) { return bar(stage, fraction) && !interrupted; };
  return osre::fit_linear(x, y, osre::Options().on_progress(report));
}

void run(std::size_t rows, std::size_t cols) {
  std::mt19937_64 generator(1);
  std::normal_distribution<double> normal;
  std::vector<double> values(rows * cols), y(rows);
  for (double &value : values) value = normal(generator);
  for (std::size_t i = 0; i < rows; i++) y[i] = 2 * values.at(i) - values.at(rows + i) + normal(generator);
  const auto x = osre::MatrixView::column_major(values, rows, cols);

  std::cout << osre::screen_gcps(x, y).top(3).text({"column", "score", "p_value"}) << std::endl;
  const osre::Model model = fit_with_progress(x, y);
  std::cout << model << "\nR squared is " << model.explained_variance()["share"][0] << '\n';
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
