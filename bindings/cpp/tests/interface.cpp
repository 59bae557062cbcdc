// What the header adds to the C interface: views, ownership, exceptions, printing and progress.

#include <deque>
#include <sstream>

#include "check.hpp"

using osre::MatrixView;
using osre::Options;

template <class T>
constexpr bool is_move_only = std::is_nothrow_move_constructible_v<T> && !std::is_copy_constructible_v<T>;
static_assert(is_move_only<osre::Model> && is_move_only<osre::Table> && is_move_only<Options>);
static_assert(!std::is_convertible_v<std::vector<double>, osre::Indices>);
static_assert(!std::is_convertible_v<std::vector<bool>, osre::Indices>);
static_assert(!std::is_convertible_v<std::string, osre::Indices>);
static_assert(!std::is_convertible_v<std::vector<std::vector<double>>, MatrixView>);

namespace {

constexpr std::size_t rows = 30, cols = 40;
const std::vector<double> values = coin_flips(rows * cols, 1), y = coin_flips(rows, 2);
const MatrixView x = MatrixView::column_major(values, rows, cols);

/// The members of `std::mdspan` that a view reads.
struct Span {
  static constexpr std::size_t rank() { return 2; }
  const double *data_handle() const { return values.data(); }
  std::size_t extent(std::size_t axis) const { return axis ? cols : rows; }
  std::size_t stride(std::size_t axis) const { return axis ? rows : 1; }
};

template <class Container>
osre::Table fit_as() {
  const Container converted(values.begin(), values.end()), response(y.begin(), y.end());
  return osre::fit_linear(MatrixView::column_major(converted, rows, cols), response).table();
}

void views(const osre::Table &expected) {
  CHECK(x.get()->data == values.data());
  CHECK(same(fit_as<std::vector<float>>(), expected));
  CHECK(same(fit_as<std::vector<int>>(), expected));
  CHECK(same(fit_as<std::vector<std::int8_t>>(), expected));
  CHECK(same(fit_as<std::vector<std::int64_t>>(), expected));
  CHECK(same(fit_as<std::vector<bool>>(), expected));
  CHECK(same(fit_as<std::deque<double>>(), expected));
  CHECK(same(osre::fit_linear(Span(), y).table(), expected));

  std::vector<double> by_rows, reversed(y.rbegin(), y.rend());
  for (std::size_t k = 0; k < rows * cols; k++) by_rows.push_back(values[k % cols * rows + k / cols]);
  const MatrixView backwards(&reversed.back(), rows, 1, -1, 0);
  CHECK(same(osre::fit_linear(MatrixView::row_major(by_rows, rows, cols), backwards).table(), expected));

  CHECK(thrown_by([] { MatrixView::row_major(values, rows, cols + 1); }).argument() == "values");
  const std::vector<double> one = {1};
  CHECK(thrown_by([&] { osre::fit_linear(x, MatrixView(one.data(), rows, 1, 0, 0)); }).code() == OSRE_ERROR_DATA);
}

void errors(const osre::Model &model) {
  std::vector<double> holed = values;
  holed[7 * rows + 3] = NAN;
  const auto error = thrown_by([&] { osre::fit_linear(MatrixView::column_major(holed, rows, cols), y); });
  CHECK(error.code() == OSRE_ERROR_DATA && error.argument() == "x" && error.row() == 3u && error.column() == 7u);
  CHECK(std::string(error.what()).find("row 3, column 7") != std::string::npos);
  CHECK(!thrown_by([&] { model.table(2); }).row());
  CHECK(thrown_by([] { Options().set("sede", 1); }).code() == OSRE_ERROR_OPTION);
  CHECK(thrown_by([] { Options().set("targets", {0.5}); }).argument() == "targets");
  CHECK(thrown_by([] { Options().set("targets", std::vector<bool>(cols)); }).argument() == "targets");
  CHECK(thrown_by([&] { model.table()["none"]; }).argument() == "name");
  CHECK(thrown_by([&] { model.covariance(osre::all); }).argument() == "columns");
  CHECK(thrown_by([] { osre::Table::from_columns({{"a", {1, 2}}, {"b", {1}}}); }).argument() == "columns");
}

void lists(const osre::Model &model) {
  CHECK(same(model.squared_norm({0}), model.squared_norm(std::vector<int>{0})));
  CHECK(!same(model.squared_norm({0}), model.squared_norm()));
  CHECK(thrown_by([&] { model.squared_norm(std::vector<int>()); }).argument() == "columns");
  const auto unit_weights = Options().set("weights", std::vector<int>(rows, 1));
  CHECK(same(osre::fit_linear(x, y, unit_weights).table(), model.table()));
  CHECK(osre::fit_linear(x, y, Options().set("penalty", 1)).diagnostics()["penalty"][0] > 0.999);
}

void ownership(const osre::Table &expected) {
  osre::Model first = osre::fit_linear(x, y);
  const osre::Model second = std::move(first);
  CHECK(same(second.table(), expected));
  // cppcheck-suppress accessMoved
  CHECK(thrown_by([&] { first.table(); }).argument() == "model");
  std::size_t row = 0;
  for (double column : second.table()["column"]) CHECK(column == static_cast<double>(row++));
  CHECK(row == cols && expected.contains("p_fdr") && !expected.contains("rank"));
}

void printing(const osre::Model &model) {
  std::ostringstream out;
  out << model;
  const std::string text = out.str();
  CHECK(text.find("p_holm") != std::string::npos && text.find("10 of 40 rows") != std::string::npos);
  CHECK(model.summary(std::vector<std::string>(cols, "gene"), 2).find("gene") != std::string::npos);
  CHECK(!osre::version().empty());
}

void progress(const osre::Model &model, const osre::Table &expected) {
  auto options = Options().on_progress([](auto, double) { return false; });
  CHECK(thrown_by([&] { osre::fit_linear(x, y, options); }).code() == OSRE_ERROR_CANCELLED);
  CHECK(thrown_by([&] { model.predict(x, options); }).code() == OSRE_ERROR_CANCELLED);
  CHECK(thrown_by([&] { model.mean_response(x, 0.95, options); }).code() == OSRE_ERROR_CANCELLED);
  CHECK(thrown_by([&] { model.contrasts(x, 0.95, options); }).code() == OSRE_ERROR_CANCELLED);
  CHECK(thrown_by([&] { model.covariance({0}, options); }).code() == OSRE_ERROR_CANCELLED);
  CHECK(thrown_by([&] { model.squared_norm({0}, 0.95, options); }).code() == OSRE_ERROR_CANCELLED);
  CHECK(thrown_by([&] { model.explained_variance(osre::all, 0.95, options); }).code() == OSRE_ERROR_CANCELLED);
  options.on_progress([](auto, double) -> bool { throw std::domain_error("stop"); });
  CHECK(std::string(thrown_by<std::domain_error>([&] { osre::screen_gcps(x, y, options); }).what()) == "stop");
  CHECK(thrown_by([] { Options().set("seed", "none"); }).code() == OSRE_ERROR_OPTION);
  CHECK(same(osre::fit_linear(x, y, options.on_progress(nullptr)).table(), expected));

  std::ostringstream shown, hidden;
  {
    osre::ProgressBar bar(shown, std::chrono::seconds(0)), late(hidden, std::chrono::hours(1));
    osre::fit_linear(x, y, Options().on_progress(std::ref(bar)));
    osre::fit_linear(x, y, Options().on_progress(std::ref(late)));
  }
  CHECK(shown.str().rfind("\r[", 0) == 0 && shown.str().back() == '\r' && hidden.str().empty());
}

}  // namespace

int main() {
  const osre::Model model = osre::fit_linear(x, y);
  const osre::Table expected = model.table();
  views(expected);
  errors(model);
  lists(model);
  ownership(expected);
  printing(model);
  progress(model, expected);
}
