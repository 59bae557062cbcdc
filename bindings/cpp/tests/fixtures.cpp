// Redoes the cases of tests/c/fixtures.c, whose results are in the current directory, and expects the same bits.

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "check.hpp"

using osre::MatrixView;
using osre::Options;
using osre::Table;

namespace {

std::set<std::string> compared = {"data"};

Table read(const std::string &name) {
  std::ifstream file(name + ".csv");
  std::vector<std::pair<std::string, std::vector<double>>> columns;
  std::string line, field;
  std::getline(file, line);
  for (std::istringstream header(line); std::getline(header, field, ',');) columns.push_back({field, {}});
  while (std::getline(file, line)) {
    std::istringstream row(line);
    for (auto &column : columns) {
      std::getline(row, field, ',');
      column.second.push_back(std::strtod(field.c_str(), nullptr));
    }
  }
  return Table::from_columns(columns);
}

void compare(const std::string &name, const Table &table) {
  check(same(table, read(name)), name, __LINE__);
  compared.insert(name);
}

struct Data {
  Data() {
    for (int j = 0; j < 120; j++) {
      labels.push_back("x" + std::to_string(j));
      values.insert(values.end(), file[labels.back()].begin(), file[labels.back()].end());
    }
  }
  MatrixView x(std::size_t first = 0, std::size_t cols = 120, std::size_t rows = 80) const {
    return {values.data() + 80 * first, rows, cols, 1, 80};
  }

  const Table file = read("data");
  const osre::Column y = file["y"], y2 = file["y2"], binary = file["binary"];
  std::vector<double> values;
  std::vector<std::string> labels;
};

void linear_fits(const Data &data) {
  const auto fit = [&](const Options &options) { return osre::fit_linear(data.x(), data.y, options); };
  auto by_hand = Options().set("variance", "classical").set("penalty", 0.2).set("node_penalty", 0.3).set("threads", 1);
  compare("linear_options", fit(by_hand.set("targets", {5, 0, 2}).set("unpenalized", {1})).table(0.9));
  compare("linear_paper",
          fit(Options().set("preset", "paper").set("seed", 7).set("folds", 5).set("targets", {0, 1, 2})).table());
  compare("linear_weights", fit(Options().set("weights", data.file["weight"])).table());
  const std::vector<int> clusters(data.file["cluster"].begin(), data.file["cluster"].end());
  compare("linear_clusters", fit(Options().set("clusters", clusters)).table());
  std::vector<double> identity(100 * 100);
  for (std::size_t j = 0; j < 100; j++) identity[101 * j] = 1;
  const auto precision = Options().set("precision", MatrixView::column_major(identity, 100, 100));
  compare("linear_precision", osre::fit_linear(data.x(0, 100), data.y, precision).table());
  std::vector<Table> shards;
  shards.push_back(fit(Options().set("targets", {0, 1})).table());
  shards.push_back(fit(Options().set("targets", {2, 3, 4})).table());
  compare("merge_fits", osre::merge(shards));
}

void linear_questions(const Data &data) {
  const osre::Model model = osre::fit_linear(data.x(), data.y);
  const double loadings[2 * 120] = {1, 0, -1, 0.5, 0, 0.5};
  compare("linear", model.table());
  compare("refit", model.refit(data.y2).table());
  compare("simultaneous", model.simultaneous(0.9, Options().set("draws", 200).set("seed", 3)));
  compare("diagnostics", model.diagnostics());
  compare("initial_fit", model.initial_fit());
  compare("predict", model.predict(data.x(0, 120, 3)));
  compare("mean_response", model.mean_response(data.x(0, 120, 3)));
  compare("contrasts", model.contrasts(MatrixView::column_major(loadings, 2, 120)));
  compare("covariance", model.covariance({0, 1, 4}));
  compare("squared_norm", model.squared_norm({0, 1, 2}));
  compare("explained_variance", model.explained_variance());
  compare("group_tests", model.group_tests({{0, 1}, {10, 11, 12}}));
  compare("top", model.table().top(5));
  std::ostringstream text;
  text << std::ifstream("top.txt").rdbuf();
  CHECK(model.table().top(5).text({"column", "estimate", "p_holm"}, data.labels) == text.str());
}

void other_models(const Data &data) {
  const osre::Model logistic = osre::fit_logistic(data.x(), data.binary);
  compare("logistic", logistic.table());
  compare("logistic_predict", logistic.predict(data.x(0, 120, 3)));
  compare("logistic_probit", osre::fit_logistic(data.x(), data.binary, Options().set("link", "probit")).table());
  const auto additive =
      osre::fit_additive(data.x(0, 20), data.y2, Options().set("linear_terms", {0}).set("basis_size", 4));
  compare("additive", additive.table());
  compare("curve", additive.curve(3, {-1, 0, 0.5}));
  compare("curve_grid", additive.curve(3));
}

Table renumbered(const Table &table, double first) {
  std::vector<std::pair<std::string, std::vector<double>>> columns;
  for (const std::string &name : table.names()) {
    columns.push_back({name, {table[name].begin(), table[name].end()}});
    if (name != "column") continue;
    for (double &index : columns.back().second) index += first;
  }
  return Table::from_columns(columns);
}

void screens(const Data &data) {
  std::vector<double> both(data.y.begin(), data.y.end());
  both.insert(both.end(), data.y2.begin(), data.y2.end());
  compare("screen_gcps", osre::screen_gcps(data.x(), MatrixView::column_major(both, 80, 2)));
  const auto options = Options().set("fdr", 0.1).set("response", "standardized").set("unpenalized", {0});
  compare("screen_gcps_options", osre::screen_gcps(data.x(), data.y2, options));
  compare("screen_distance", osre::screen(data.x(), data.y2, Options().set("statistic", "distance").set("keep", 5)));
  std::vector<Table> shards;
  shards.push_back(osre::screen_gcps(data.x(0, 60), data.y2));
  shards.push_back(renumbered(osre::screen_gcps(data.x(60, 60), data.y2), 60));
  compare("merge_screens", osre::merge(shards, 80, Options().set("keep", 5)));
}

}  // namespace

int main() {
  const Data data;
  linear_fits(data);
  linear_questions(data);
  other_models(data);
  screens(data);
  for (const auto &entry : std::filesystem::directory_iterator(".")) {
    check(compared.count(entry.path().stem()) == 1, "no case for " + entry.path().string(), __LINE__);
  }
}
