// osre for C++17: owning handles, exceptions and views over the C interface. See docs/cpp.md.

#ifndef OSRE_HPP
#define OSRE_HPP

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <initializer_list>
#include <iostream>
#include <iterator>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "osre.h"

namespace osre {

/// Why a call failed. Rows and columns count from 0.
class Error : public std::runtime_error {
 public:
  Error(osre_status code, const std::string &message, std::string argument = "", std::int64_t row = -1,
        std::int64_t column = -1)
      : std::runtime_error(message), code_(code), argument_(std::move(argument)), row_(row), column_(column) {}

  /// One of the `OSRE_ERROR_` codes.
  osre_status code() const noexcept { return code_; }
  /// The argument or option at fault, or "".
  const std::string &argument() const noexcept { return argument_; }
  std::optional<std::size_t> row() const noexcept { return known(row_); }
  std::optional<std::size_t> column() const noexcept { return known(column_); }

 private:
  static std::optional<std::size_t> known(std::int64_t index) noexcept {
    return index < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(index));
  }

  osre_status code_;
  std::string argument_;
  std::int64_t row_, column_;
};

/// The release of the library that is loaded, such as "0.1.0".
inline std::string_view version() { return osre_version(); }

/// Stands for every column, or for a curve's whole range.
inline constexpr struct All {
} all;

namespace detail {

struct Free {
  void operator()(osre_error *error) const noexcept { osre_error_free(error); }
  void operator()(osre_model *model) const noexcept { osre_model_free(model); }
  void operator()(osre_options *options) const noexcept { osre_options_free(options); }
  void operator()(osre_table *table) const noexcept { osre_table_free(table); }
  void operator()(char *text) const noexcept { osre_text_free(text); }
};

template <class T>
using Handle = std::unique_ptr<T, Free>;

/// What a progress callback threw. It cannot unwind through the library, so it waits here until the call returns.
inline thread_local std::exception_ptr thrown;

/// Calls a C function with an error as its last argument, and throws if it fails.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  if (osre_abi_version() < OSRE_ABI_VERSION) {
    throw Error(OSRE_ERROR_UNSUPPORTED, "the osre library " + std::string(version()) + " is older than its header");
  }
  osre_error *error = nullptr;
  const osre_status status = function(arguments..., &error);
  if (status == OSRE_OK) return;
  const Handle<osre_error> owner(error);
  if (thrown) std::rethrow_exception(std::exchange(thrown, nullptr));
  throw Error(status, osre_error_message(error), osre_error_argument(error), osre_error_row(error),
              osre_error_column(error));
}

/// `call` for a function that makes a `T`.
template <class T, class Function, class... Arguments>
Handle<T> make(Function function, Arguments... arguments) {
  T *made = nullptr;
  call(function, arguments..., &made);
  return Handle<T>(made);
}

template <template <class> class Member, class T, class = void>
inline constexpr bool has = false;
template <template <class> class Member, class T>
inline constexpr bool has<Member, T, std::void_t<Member<const T &>>> = true;

template <class T>
using Iterated = std::decay_t<decltype(*std::begin(std::declval<T>()))>;
template <class T>
using Numbers = std::enable_if_t<std::is_convertible_v<Iterated<T>, double>>;
template <class T>
using Contiguous = decltype(std::data(std::declval<T>()) + std::size(std::declval<T>()));
template <class T>
using Rows = decltype(std::declval<T>().rows());
template <class T>
using EigenStrides = decltype(std::declval<T>().data() + std::declval<T>().rowStride());
template <class T>
using MdspanStrides = decltype(std::declval<T>().data_handle() + std::declval<T>().stride(0));

/// A matrix whose layout is unknown must not pass for one long column.
template <class T>
inline constexpr bool is_sequence = has<Numbers, T> && !has<Rows, T>;

/// Real numbers, the entries of a mask and the letters of a name are not indices.
template <class T>
inline constexpr bool is_index = std::is_integral_v<T> && !std::is_same_v<T, bool> && !std::is_same_v<T, char>;

/// The C interface's code for an element type, or -1 if it has none.
template <class T>
constexpr std::int32_t element() {
  constexpr bool is_signed_integer = std::is_integral_v<T> && std::is_signed_v<T>;
  if (std::is_same_v<T, double>) return OSRE_F64;
  if (std::is_same_v<T, float>) return OSRE_F32;
  if (sizeof(T) == 1 && (is_signed_integer || std::is_same_v<T, bool>)) return OSRE_I8;
  return sizeof(T) == 4 && is_signed_integer ? OSRE_I32 : -1;
}

inline std::vector<const char *> c_strings(const std::vector<std::string> &strings) {
  std::vector<const char *> pointers;
  for (const std::string &string : strings) pointers.push_back(string.c_str());
  return pointers;
}

}  // namespace detail

/// A borrowed matrix. It converts from a sequence of numbers, which is one column, and from Eigen's
/// types and `mdspan`. Elements that the C interface lacks, such as 64-bit integers, are copied as doubles.
class MatrixView {
 public:
  /// Strides count elements and may be negative.
  template <class T>
  MatrixView(const T *data, std::size_t rows, std::size_t cols, std::ptrdiff_t row_stride, std::ptrdiff_t col_stride) {
    view(data, rows, cols, row_stride, col_stride);
  }

  template <class T, std::enable_if_t<detail::is_sequence<T> || detail::has<detail::EigenStrides, T> ||
                                          detail::has<detail::MdspanStrides, T>,
                                      int> = 0>
  MatrixView(const T &values) {
    if constexpr (detail::has<detail::EigenStrides, T>) {
      view(values.data(), values.rows(), values.cols(), values.rowStride(), values.colStride());
    } else if constexpr (detail::has<detail::MdspanStrides, T>) {
      static_assert(T::rank() == 1 || T::rank() == 2, "a matrix has one or two dimensions");
      constexpr auto last = T::rank() - 1;
      view(values.data_handle(), values.extent(0), last ? values.extent(last) : 1, values.stride(0),
           values.stride(last));
    } else if constexpr (detail::has<detail::Contiguous, T>) {
      view(std::data(values), std::size(values), 1, 1, 1);
    } else {
      copy_ = std::make_shared<std::vector<double>>(std::begin(values), std::end(values));
      view(copy_->data(), copy_->size(), 1, 1, 1);
    }
  }

  /// The entries of a container, column after column.
  template <class T>
  static MatrixView column_major(const T &values, std::size_t rows, std::size_t cols) {
    return MatrixView(values).reshaped(rows, cols, 1, rows);
  }

  /// The entries of a container, row after row.
  template <class T>
  static MatrixView row_major(const T &values, std::size_t rows, std::size_t cols) {
    return MatrixView(values).reshaped(rows, cols, cols, 1);
  }

  const osre_matrix *get() const noexcept { return &matrix_; }

 private:
  template <class T, class Size, class Count, class Step, class Stride>
  void view(const T *data, Size rows, Count cols, Step row_stride, Stride col_stride) {
    static_assert(std::is_arithmetic_v<T>, "a matrix holds real numbers");
    matrix_ = {data,
               static_cast<std::size_t>(rows),
               static_cast<std::size_t>(cols),
               static_cast<std::ptrdiff_t>(row_stride),
               static_cast<std::ptrdiff_t>(col_stride),
               detail::element<T>()};
    // To the C interface two strides of 0 mean a packed matrix, not one repeated entry.
    if (data && (matrix_.element < 0 || (row_stride == 0 && col_stride == 0))) copy(data);
    if (!data) matrix_.element = OSRE_F64;
  }

  template <class T>
  void copy(const T *data) {
    copy_ = std::make_shared<std::vector<double>>();
    if (matrix_.cols && matrix_.rows > copy_->max_size() / matrix_.cols) {
      throw Error(OSRE_ERROR_LIMIT, "matrix: has too many entries to copy", "matrix");
    }
    copy_->reserve(matrix_.rows * matrix_.cols);
    for (std::ptrdiff_t j = 0; j < static_cast<std::ptrdiff_t>(matrix_.cols); j++) {
      for (std::ptrdiff_t i = 0; i < static_cast<std::ptrdiff_t>(matrix_.rows); i++) {
        copy_->push_back(static_cast<double>(data[i * matrix_.row_stride + j * matrix_.col_stride]));
      }
    }
    matrix_ = {copy_->data(), matrix_.rows, matrix_.cols, 0, 0, OSRE_F64};
  }

  MatrixView reshaped(std::size_t rows, std::size_t cols, std::size_t down, std::size_t across) const {
    const std::size_t size = matrix_.rows;
    if (matrix_.cols != 1 || (cols ? size / cols != rows || size % cols : size)) {
      throw Error(OSRE_ERROR_ARGUMENT,
                  "values: is not a sequence of " + std::to_string(rows) + " x " + std::to_string(cols) + " entries",
                  "values");
    }
    const std::ptrdiff_t step = matrix_.row_stride ? matrix_.row_stride : 1;
    MatrixView result = *this;
    result.matrix_ = {matrix_.data,
                      rows,
                      cols,
                      step * static_cast<std::ptrdiff_t>(down),
                      step * static_cast<std::ptrdiff_t>(across),
                      matrix_.element};
    return result;
  }

  osre_matrix matrix_{};
  std::shared_ptr<std::vector<double>> copy_;
};

/// An argument that is a braced list, any container, or `osre::all`.
template <class T>
class List {
 public:
  List(All) : is_all_(true) {}
  List(std::initializer_list<T> values) : values_(values) {}

  template <class Range,
            std::enable_if_t<std::is_floating_point_v<T> || detail::is_index<detail::Iterated<const Range &>>, int> = 0>
  List(const Range &values) : values_(std::begin(values), std::end(values)) {}

  /// NULL for `all` alone, never for an empty list.
  const T *data() const noexcept { return is_all_ ? nullptr : values_.empty() ? &none_ : values_.data(); }
  std::size_t size() const noexcept { return values_.size(); }

 private:
  std::vector<T> values_;
  T none_{};
  bool is_all_ = false;
};

using Indices = List<std::size_t>;

/// Options by name, as listed in docs/options.md. Calls on many threads may share one const `Options`.
class Options {
 public:
  /// Sets a number, a string, a sequence or a matrix. The value is copied.
  template <class T>
  Options &set(const std::string &name, const T &value) & {
    const auto set_with = [&](auto setter, auto... values) {
      detail::call(setter, handle_.get(), name.c_str(), values...);
    };
    if constexpr (std::is_integral_v<T>) {
      set_with(osre_options_set_int, static_cast<std::int64_t>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      set_with(osre_options_set_double, static_cast<double>(value));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      set_with(osre_options_set_string, std::string(value).c_str());
    } else {
      const char *known = osre_option_type(name.c_str());
      const std::string_view type = known ? known : "";
      if constexpr (std::is_constructible_v<Indices, const T &>) {
        if (type == "indices") {
          const Indices indices(value);
          set_with(osre_options_set_indices, indices.data(), indices.size());
          return *this;
        }
      }
      if constexpr (std::is_constructible_v<List<double>, const T &>) {
        if (type != "matrix") {
          const List<double> numbers(value);
          set_with(osre_options_set_doubles, numbers.data(), numbers.size());
          return *this;
        }
      }
      set_with(osre_options_set_matrix, MatrixView(value).get());
    }
    return *this;
  }

  template <class T>
  Options &set(const std::string &name, std::initializer_list<T> values) & {
    return set(name, std::vector<T>(values));
  }

  /// Calls `callback(stage, fraction)` on the calling thread several times a second. To cancel, it
  /// returns false or throws; what it throws comes out of the call.
  Options &on_progress(std::function<bool(std::string_view, double)> callback) & {
    auto owner = callback ? std::make_unique<Callback>(std::move(callback)) : nullptr;
    detail::call(osre_options_set_progress, handle_.get(), owner ? &report : nullptr, owner.get());
    callback_ = std::move(owner);
    return *this;
  }

  // The same on a temporary, so that a chain of calls can initialize a variable.
  template <class T>
  Options set(const std::string &name, const T &value) && {
    return std::move(set(name, value));
  }
  template <class T>
  Options set(const std::string &name, std::initializer_list<T> values) && {
    return std::move(set(name, values));
  }
  Options on_progress(std::function<bool(std::string_view, double)> callback) && {
    on_progress(std::move(callback));
    return std::move(*this);
  }

  const osre_options *get() const noexcept { return handle_.get(); }

 private:
  using Callback = std::function<bool(std::string_view, double)>;

  static std::int32_t report(const char *stage, double fraction, void *callback) noexcept {
    try {
      return !(*static_cast<Callback *>(callback))(stage, fraction);
    } catch (...) {
      detail::thrown = std::current_exception();
      return 1;
    }
  }

  detail::Handle<osre_options> handle_{osre_options_new()};
  std::unique_ptr<Callback> callback_;
};

/// A progress callback that draws one line once `delay` has passed, and erases it when destroyed.
/// Pass it by `std::ref`.
class ProgressBar {
 public:
  explicit ProgressBar(std::ostream &out = std::cerr, std::chrono::milliseconds delay = std::chrono::milliseconds(500))
      : out_(out), first_shown_(std::chrono::steady_clock::now() + delay) {}
  ProgressBar(const ProgressBar &) = delete;
  ProgressBar &operator=(const ProgressBar &) = delete;
  ~ProgressBar() {
    if (width_ > 0) out_ << '\r' << std::string(width_, ' ') << '\r' << std::flush;
  }

  bool operator()(std::string_view stage, double fraction) {
    if (std::chrono::steady_clock::now() < first_shown_) return true;
    std::string line = "[" + std::string(static_cast<std::size_t>(30 * fraction), '#');
    line.resize(31, ' ');
    line.append("] ").append(std::to_string(static_cast<int>(100 * fraction))).append("% ").append(stage);
    line.resize(width_ = std::max(width_, line.size()), ' ');
    out_ << '\r' << line << std::flush;
    return true;
  }

 private:
  std::ostream &out_;
  std::chrono::steady_clock::time_point first_shown_;
  std::size_t width_ = 0;
};

/// A column of a table. It lives as long as the table.
class Column {
 public:
  Column(const double *values, std::size_t size) noexcept : values_(values), size_(size) {}

  const double *data() const noexcept { return values_; }
  std::size_t size() const noexcept { return size_; }
  const double *begin() const noexcept { return values_; }
  const double *end() const noexcept { return values_ + size_; }
  double operator[](std::size_t row) const noexcept { return values_[row]; }

 private:
  const double *values_;
  std::size_t size_;
};

/// Named columns of doubles, as listed in docs/tables.md.
class Table {
 public:
  explicit Table(detail::Handle<osre_table> handle) noexcept : handle_(std::move(handle)) {}

  /// A table of equally long columns.
  static Table from_columns(const std::vector<std::pair<std::string, std::vector<double>>> &columns) {
    const std::size_t rows = columns.empty() ? 0 : columns.front().second.size();
    std::vector<const char *> names;
    std::vector<const double *> values;
    for (const auto &[name, column] : columns) {
      if (column.size() != rows) {
        throw Error(OSRE_ERROR_ARGUMENT, "columns: `" + name + "` is not as long as the first", "columns");
      }
      names.push_back(name.c_str());
      values.push_back(column.data());
    }
    return Table(detail::make<osre_table>(osre_table_new, names.data(), values.data(), rows, columns.size()));
  }

  std::size_t rows() const noexcept { return osre_table_rows(get()); }
  std::size_t cols() const noexcept { return osre_table_cols(get()); }
  bool contains(const std::string &name) const noexcept { return osre_table_column(get(), name.c_str()) != nullptr; }

  std::vector<std::string> names() const {
    std::vector<std::string> found;
    for (std::size_t index = 0; index < cols(); index++) found.emplace_back(osre_table_column_name(get(), index));
    return found;
  }

  Column operator[](const std::string &name) const & {
    const double *values = osre_table_column(get(), name.c_str());
    if (!values) throw Error(OSRE_ERROR_ARGUMENT, "name: the table has no column `" + name + "`", "name");
    return {values, rows()};
  }

  /// A temporary table gives a copy, which cannot dangle.
  std::vector<double> operator[](const std::string &name) const && {
    const Column column = (*this)[name];
    return {column.begin(), column.end()};
  }

  /// The most notable rows: by `rank` if there is one, otherwise by `p_value`.
  Table top(std::size_t count) const { return Table(detail::make<osre_table>(osre_table_top, get(), count)); }

  /// Aligned text of the given columns, or of all. `labels` names every column of x.
  std::string text(const std::vector<std::string> &columns = {}, const std::vector<std::string> &labels = {}) const {
    return detail::make<char>(osre_table_text, get(), detail::c_strings(columns).data(), columns.size(),
                              detail::c_strings(labels).data(), labels.size())
        .get();
  }

  const osre_table *get() const noexcept { return handle_.get(); }

  friend std::ostream &operator<<(std::ostream &out, const Table &table) { return out << table.text(); }

 private:
  detail::Handle<osre_table> handle_;
};

/// A fitted model. It owns its data, and may be read from many threads at once.
/// Each question is described beside its `osre_model_` function in osre.h.
class Model {
 public:
  explicit Model(detail::Handle<osre_model> handle) noexcept : handle_(std::move(handle)) {}

  Table table(double level = 0.95) const { return ask(osre_model_table, level); }
  Table simultaneous(double level = 0.95, const Options &options = {}) const {
    return ask(osre_model_simultaneous, level, options.get());
  }
  Table diagnostics() const { return ask(osre_model_diagnostics); }
  Table initial_fit() const { return ask(osre_model_initial_fit); }
  Table predict(const MatrixView &x, const Options &options = {}) const {
    return ask(osre_model_predict_with, x.get(), options.get());
  }
  Table mean_response(const MatrixView &x, double level = 0.95, const Options &options = {}) const {
    return ask(osre_model_mean_response_with, x.get(), level, options.get());
  }
  Table contrasts(const MatrixView &loadings, double level = 0.95, const Options &options = {}) const {
    return ask(osre_model_contrasts_with, loadings.get(), level, options.get());
  }
  Table covariance(const Indices &columns, const Options &options = {}) const {
    return ask(osre_model_covariance_with, listed("columns", columns), columns.size(), options.get());
  }
  Table squared_norm(const Indices &columns = all, double level = 0.95, const Options &options = {}) const {
    return ask(osre_model_squared_norm_with, columns.data(), columns.size(), level, options.get());
  }
  Table explained_variance(const Indices &columns = all, double level = 0.95, const Options &options = {}) const {
    return ask(osre_model_explained_variance_with, columns.data(), columns.size(), level, options.get());
  }
  Table curve(std::size_t column, const List<double> &points = all, double level = 0.95) const {
    return ask(osre_model_curve, column, points.data(), points.size(), level);
  }

  Table group_tests(const std::vector<std::vector<std::size_t>> &groups, const Options &options = {}) const {
    std::vector<std::size_t> columns, sizes;
    for (const auto &group : groups) {
      columns.insert(columns.end(), group.begin(), group.end());
      sizes.push_back(group.size());
    }
    return ask(osre_model_group_tests, columns.data(), sizes.data(), sizes.size(), options.get());
  }

  Model refit(const MatrixView &y, const Options &options = {}) const {
    return Model(detail::make<osre_model>(osre_model_refit, get(), y.get(), options.get()));
  }

  /// The top rows as text. `labels` names every column of x.
  std::string summary(const std::vector<std::string> &labels = {}, std::size_t count = 10) const {
    const Table whole = table(), top = whole.top(count);
    return top.text({"column", "estimate", "lower", "upper", "p_holm", "status"}, labels) + std::to_string(top.rows()) +
           " of " + std::to_string(whole.rows()) + " rows, by p-value, with 95% intervals\n";
  }

  const osre_model *get() const noexcept { return handle_.get(); }

  friend std::ostream &operator<<(std::ostream &out, const Model &model) { return out << model.summary(); }

 private:
  template <class Question, class... Arguments>
  Table ask(Question question, Arguments... arguments) const {
    return Table(detail::make<osre_table>(question, get(), arguments...));
  }

  static const std::size_t *listed(const std::string &argument, const Indices &indices) {
    if (!indices.data()) throw Error(OSRE_ERROR_ARGUMENT, argument + ": must be listed", argument);
    return indices.data();
  }

  detail::Handle<osre_model> handle_;
};

/// Fits a linear model with an intercept.
inline Model fit_linear(const MatrixView &x, const MatrixView &y, const Options &options = {}) {
  return Model(detail::make<osre_model>(osre_fit_linear, x.get(), y.get(), options.get()));
}

/// Fits a response of zeros and ones.
inline Model fit_logistic(const MatrixView &x, const MatrixView &y, const Options &options = {}) {
  return Model(detail::make<osre_model>(osre_fit_logistic, x.get(), y.get(), options.get()));
}

/// Fits a sum of smooth functions.
inline Model fit_additive(const MatrixView &x, const MatrixView &y, const Options &options = {}) {
  return Model(detail::make<osre_model>(osre_fit_additive, x.get(), y.get(), options.get()));
}

/// Scores every column of `x` against the responses in the columns of `y`.
inline Table screen_gcps(const MatrixView &x, const MatrixView &y, const Options &options = {}) {
  return Table(detail::make<osre_table>(::screen_gcps, x.get(), y.get(), options.get()));
}

/// `screen_gcps` with a choice of score, by the option `statistic`.
inline Table screen(const MatrixView &x, const MatrixView &y, const Options &options = {}) {
  return Table(detail::make<osre_table>(osre_screen, x.get(), y.get(), options.get()));
}

/// Joins the tables of shards, as `osre_table_merge` does. Screens need the `rows` of x and their options.
inline Table merge(const std::vector<Table> &tables, std::size_t rows = 0, const Options &options = {}) {
  std::vector<const osre_table *> handles;
  for (const Table &table : tables) handles.push_back(table.get());
  return Table(detail::make<osre_table>(osre_table_merge, handles.data(), handles.size(), rows, options.get()));
}

}  // namespace osre

#endif
