/* osre: confidence intervals, p-values and screening when predictors outnumber rows.
 *
 * A pointer that is not NULL must point to what its type and its count say; all else is checked.
 * A call that can fail returns a status. Its last argument may be NULL, and otherwise receives an
 * error to free, or NULL on success. On failure the output handle is NULL. Indices count from 0.
 */

#ifndef OSRE_H
#define OSRE_H

/* Generated from src/ffi by `make generate`. Do not edit. */

#include <stddef.h>
#include <stdint.h>

/**
 * Rises whenever the interface grows. A program needs a library whose value is at least its own.
 */
#define OSRE_ABI_VERSION 2

/**
 * Elements are `double`.
 */
#define OSRE_F64 0

/**
 * Elements are `float`.
 */
#define OSRE_F32 1

/**
 * Elements are `int8_t`.
 */
#define OSRE_I8 2

/**
 * Elements are `int32_t`.
 */
#define OSRE_I32 3

/**
 * `status`: the row is usable.
 */
#define OSRE_ROW_OK 0

/**
 * `status`: the column is constant.
 */
#define OSRE_ROW_CONSTANT 1

/**
 * `status`: the column duplicates another or is a combination of others.
 */
#define OSRE_ROW_NOT_IDENTIFIABLE 2

/**
 * `status`: a solver did not converge.
 */
#define OSRE_ROW_NOT_CONVERGED 3

/**
 * `status`: the column was left out on request.
 */
#define OSRE_ROW_EXCLUDED 4

/**
 * `status`: fewer than half of the splits of `prescreen` kept the column.
 */
#define OSRE_ROW_SCREENED_OUT 5

/**
 * Why a call failed. Free it with `osre_error_free`.
 */
typedef struct osre_error osre_error;

/**
 * A fitted model. It is immutable, owns its data, and may be read from many threads at once.
 * Free it with `osre_model_free`.
 */
typedef struct osre_model osre_model;

/**
 * Named options. A NULL handle means the defaults. Free it with `osre_options_free`.
 */
typedef struct osre_options osre_options;

/**
 * Named columns of doubles. Immutable. Free it with `osre_table_free`.
 */
typedef struct osre_table osre_table;

/**
 * What a call returns: `OSRE_OK` or one of the `OSRE_ERROR_` codes.
 */
typedef int32_t osre_status;

/**
 * A matrix, borrowed for the call. Strides count elements and may be negative. Both 0 means packed
 * column-major, so `osre_matrix x = {data, n, p};` is a Fortran, R or Julia matrix of doubles.
 */
typedef struct osre_matrix {
  /**
   * The entry in row 0 and column 0.
   */
  const void *data;
  /**
   * The number of rows.
   */
  size_t rows;
  /**
   * The number of columns.
   */
  size_t cols;
  /**
   * The step from an entry to the one below it.
   */
  ptrdiff_t row_stride;
  /**
   * The step from an entry to the one on its right.
   */
  ptrdiff_t col_stride;
  /**
   * `OSRE_F64`, `OSRE_F32`, `OSRE_I8` or `OSRE_I32`.
   */
  int32_t element;
} osre_matrix;

/**
 * Gets the stage, the fraction of it that is done, and the caller's pointer; returns 0 to go on and
 * anything else to cancel. It runs only on the calling thread, and must not unwind or `longjmp`.
 */
typedef int32_t (*osre_progress)(const char *stage, double fraction, void *user);

/**
 * The call succeeded.
 */
#define OSRE_OK 0

/**
 * An argument is NULL, out of range or of the wrong shape.
 */
#define OSRE_ERROR_ARGUMENT 1

/**
 * The data cannot be used: a NaN, a constant response, too few rows.
 */
#define OSRE_ERROR_DATA 2

/**
 * An option is unknown, has a bad value or does not apply to the call.
 */
#define OSRE_ERROR_OPTION 3

/**
 * The question has no meaning for this model.
 */
#define OSRE_ERROR_UNSUPPORTED 4

/**
 * The problem is past a size limit.
 */
#define OSRE_ERROR_LIMIT 5

/**
 * A large allocation failed.
 */
#define OSRE_ERROR_MEMORY 6

/**
 * The progress callback cancelled the call.
 */
#define OSRE_ERROR_CANCELLED 7

/**
 * A fault in osre itself.
 */
#define OSRE_ERROR_INTERNAL 8

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The `OSRE_ABI_VERSION` of the library that is loaded.
 */
int32_t osre_abi_version(void);

/**
 * The library's release, such as "0.1.0".
 */
const char *osre_version(void);

/**
 * The message, in UTF-8, with rows and columns counted from 0. It lives as long as the error.
 */
const char *osre_error_message(const struct osre_error *error);

/**
 * The message with rows and columns counted from 1, for hosts that count so.
 */
const char *osre_error_message_from_one(const struct osre_error *error);

/**
 * The status that the failed call returned, or `OSRE_OK` for NULL.
 */
osre_status osre_error_code(const struct osre_error *error);

/**
 * The name of the argument or option at fault, or "".
 */
const char *osre_error_argument(const struct osre_error *error);

/**
 * The row of that argument in which the fault lies, from 0, or -1.
 */
int64_t osre_error_row(const struct osre_error *error);

/**
 * The column of that argument in which the fault lies, from 0, or -1.
 */
int64_t osre_error_column(const struct osre_error *error);

/**
 * Frees an error. NULL is allowed.
 */
void osre_error_free(struct osre_error *error);

/**
 * Fits a linear model with an intercept. `y` has one column, and as many rows as `x`.
 */
osre_status osre_fit_linear(const struct osre_matrix *x,
                            const struct osre_matrix *y,
                            const struct osre_options *options,
                            struct osre_model **out,
                            struct osre_error **error);

/**
 * Fits a response of zeros and ones, with the option `link` choosing logit, probit or cloglog.
 */
osre_status osre_fit_logistic(const struct osre_matrix *x,
                              const struct osre_matrix *y,
                              const struct osre_options *options,
                              struct osre_model **out,
                              struct osre_error **error);

/**
 * Fits a sum of smooth functions. The option `linear_terms` makes the model partially linear, and
 * `link` makes the response binary.
 */
osre_status osre_fit_additive(const struct osre_matrix *x,
                              const struct osre_matrix *y,
                              const struct osre_options *options,
                              struct osre_model **out,
                              struct osre_error **error);

/**
 * The same model for a new response, reusing the work that depends on x alone. Either model may be
 * freed first. `options` may hold `threads` and a progress callback.
 */
osre_status osre_model_refit(const struct osre_model *model,
                             const struct osre_matrix *y,
                             const struct osre_options *options,
                             struct osre_model **out,
                             struct osre_error **error);

/**
 * Frees a model. NULL is allowed.
 */
void osre_model_free(struct osre_model *model);

/**
 * A new set of options, all at their defaults.
 */
struct osre_options *osre_options_new(void);

/**
 * Frees options. NULL is allowed. Models do not refer to the options they were fitted with.
 */
void osre_options_free(struct osre_options *options);

/**
 * An option's type, named as its setter is: "int", "double", "string", "indices", "doubles" or
 * "matrix". NULL if there is no such option.
 */
const char *osre_option_type(const char *name);

/**
 * Sets an option to an integer.
 */
osre_status osre_options_set_int(struct osre_options *options,
                                 const char *name,
                                 int64_t value,
                                 struct osre_error **error);

/**
 * Sets an option to a real number.
 */
osre_status osre_options_set_double(struct osre_options *options,
                                    const char *name,
                                    double value,
                                    struct osre_error **error);

/**
 * Sets an option to one of its choices.
 */
osre_status osre_options_set_string(struct osre_options *options,
                                    const char *name,
                                    const char *value,
                                    struct osre_error **error);

/**
 * Sets an option to a copy of `count` column indices, from 0, or labels.
 */
osre_status osre_options_set_indices(struct osre_options *options,
                                     const char *name,
                                     const size_t *values,
                                     size_t count,
                                     struct osre_error **error);

/**
 * Sets an option to a copy of `count` numbers.
 */
osre_status osre_options_set_doubles(struct osre_options *options,
                                     const char *name,
                                     const double *values,
                                     size_t count,
                                     struct osre_error **error);

/**
 * Sets an option to a copy of a matrix.
 */
osre_status osre_options_set_matrix(struct osre_options *options,
                                    const char *name,
                                    const struct osre_matrix *value,
                                    struct osre_error **error);

/**
 * Sets the progress callback, or removes it if `callback` is NULL. `user` is passed to it unread.
 */
osre_status osre_options_set_progress(struct osre_options *options,
                                      osre_progress callback,
                                      void *user,
                                      struct osre_error **error);

/**
 * One row for each column of x, or each entry of `targets`, with intervals at `level`, such as 0.95.
 */
osre_status osre_model_table(const struct osre_model *model,
                             double level,
                             struct osre_table **out,
                             struct osre_error **error);

/**
 * `osre_model_table` with intervals that hold for all rows at once, and `p_westfall_young`.
 * `options` may hold `draws`, `seed`, `threads` and a progress callback.
 */
osre_status osre_model_simultaneous(const struct osre_model *model,
                                    double level,
                                    const struct osre_options *options,
                                    struct osre_table **out,
                                    struct osre_error **error);

/**
 * One row that describes the fit: its sizes, intercept, noise level, penalty and convergence.
 */
osre_status osre_model_diagnostics(const struct osre_model *model, struct osre_table **out, struct osre_error **error);

/**
 * The sparse fit before its correction, with one row for every column of x, target or not.
 */
osre_status osre_model_initial_fit(const struct osre_model *model, struct osre_table **out, struct osre_error **error);

/**
 * The initial fit's `prediction` for each row of `x`, which is a probability for a binary response.
 */
osre_status osre_model_predict(const struct osre_model *model,
                               const struct osre_matrix *x,
                               struct osre_table **out,
                               struct osre_error **error);

/**
 * `osre_model_predict` with `options`, which may hold `threads` and a progress callback.
 */
osre_status osre_model_predict_with(const struct osre_model *model,
                                    const struct osre_matrix *x,
                                    const struct osre_options *options,
                                    struct osre_table **out,
                                    struct osre_error **error);

/**
 * The corrected mean response at each row of `x`, with its interval. A row of zeros gives the intercept.
 */
osre_status osre_model_mean_response(const struct osre_model *model,
                                     const struct osre_matrix *x,
                                     double level,
                                     struct osre_table **out,
                                     struct osre_error **error);

/**
 * `osre_model_mean_response` with `options`, which may hold `threads` and a progress callback.
 */
osre_status osre_model_mean_response_with(const struct osre_model *model,
                                          const struct osre_matrix *x,
                                          double level,
                                          const struct osre_options *options,
                                          struct osre_table **out,
                                          struct osre_error **error);

/**
 * One linear combination of the coefficients for each row of `loadings`, which has a column for
 * each column of x.
 */
osre_status osre_model_contrasts(const struct osre_model *model,
                                 const struct osre_matrix *loadings,
                                 double level,
                                 struct osre_table **out,
                                 struct osre_error **error);

/**
 * `osre_model_contrasts` with `options`, which may hold `threads` and a progress callback.
 */
osre_status osre_model_contrasts_with(const struct osre_model *model,
                                      const struct osre_matrix *loadings,
                                      double level,
                                      const struct osre_options *options,
                                      struct osre_table **out,
                                      struct osre_error **error);

/**
 * The covariance matrix of `count` coefficients, with one row for each entry, column by column.
 */
osre_status osre_model_covariance(const struct osre_model *model,
                                  const size_t *columns,
                                  size_t count,
                                  struct osre_table **out,
                                  struct osre_error **error);

/**
 * `osre_model_covariance` with `options`, which may hold `threads` and a progress callback.
 */
osre_status osre_model_covariance_with(const struct osre_model *model,
                                       const size_t *columns,
                                       size_t count,
                                       const struct osre_options *options,
                                       struct osre_table **out,
                                       struct osre_error **error);

/**
 * The sum of the squared coefficients of `count` columns, or of all if `columns` is NULL.
 */
osre_status osre_model_squared_norm(const struct osre_model *model,
                                    const size_t *columns,
                                    size_t count,
                                    double level,
                                    struct osre_table **out,
                                    struct osre_error **error);

/**
 * `osre_model_squared_norm` with `options`, which may hold `threads` and a progress callback.
 */
osre_status osre_model_squared_norm_with(const struct osre_model *model,
                                         const size_t *columns,
                                         size_t count,
                                         double level,
                                         const struct osre_options *options,
                                         struct osre_table **out,
                                         struct osre_error **error);

/**
 * The variance that `count` columns explain, or all if `columns` is NULL, and its share of the total.
 */
osre_status osre_model_explained_variance(const struct osre_model *model,
                                          const size_t *columns,
                                          size_t count,
                                          double level,
                                          struct osre_table **out,
                                          struct osre_error **error);

/**
 * `osre_model_explained_variance` with `options`, which may hold `threads` and a progress callback.
 */
osre_status osre_model_explained_variance_with(const struct osre_model *model,
                                               const size_t *columns,
                                               size_t count,
                                               double level,
                                               const struct osre_options *options,
                                               struct osre_table **out,
                                               struct osre_error **error);

/**
 * For each of `count` groups, the test that none of its columns has an effect. `columns` lists the
 * groups one after another, and `sizes` gives their lengths. `options` may hold `threads` and a
 * progress callback.
 */
osre_status osre_model_group_tests(const struct osre_model *model,
                                   const size_t *columns,
                                   const size_t *sizes,
                                   size_t count,
                                   const struct osre_options *options,
                                   struct osre_table **out,
                                   struct osre_error **error);

/**
 * A column's centred effect with pointwise and simultaneous bands, at `count` points, or on a grid
 * over its range if `points` is NULL.
 */
osre_status osre_model_curve(const struct osre_model *model,
                             size_t column,
                             const double *points,
                             size_t count,
                             double level,
                             struct osre_table **out,
                             struct osre_error **error);

/**
 * Scores every column of `x` against the responses in the columns of `y`, by generalized correlation
 * projection. The table has a row for each column of `x`, in order, with `column`, `score`,
 * `adjusted_score`, `df`, `p_value`, `status`, `rank` and `selected`.
 */
osre_status screen_gcps(const struct osre_matrix *x,
                        const struct osre_matrix *y,
                        const struct osre_options *options,
                        struct osre_table **out,
                        struct osre_error **error);

/**
 * `screen_gcps` with a choice of score: the option `statistic` is "gcps", "trace", "linear" or "distance".
 */
osre_status osre_screen(const struct osre_matrix *x,
                        const struct osre_matrix *y,
                        const struct osre_options *options,
                        struct osre_table **out,
                        struct osre_error **error);

/**
 * The number of rows, or 0 for NULL.
 */
size_t osre_table_rows(const struct osre_table *table);

/**
 * The number of columns, or 0 for NULL.
 */
size_t osre_table_cols(const struct osre_table *table);

/**
 * The name of a column, or NULL if there is none. It lives as long as the table.
 */
const char *osre_table_column_name(const struct osre_table *table, size_t index);

/**
 * The values of a column, or NULL if there is none. They live as long as the table.
 */
const double *osre_table_column(const struct osre_table *table, const char *name);

/**
 * What the doubles in a column of this name stand for: "index" for a column of x counted from 0,
 * "integer", "flag" for 0 or 1, and otherwise "double".
 */
const char *osre_column_type(const char *name);

/**
 * A table made from copies of `cols` named columns, each `rows` long.
 */
osre_status osre_table_new(const char *const *names,
                           const double *const *columns,
                           size_t rows,
                           size_t cols,
                           struct osre_table **out,
                           struct osre_error **error);

/**
 * Stacks the tables of `count` shards, and redoes all that depends on more than one row.
 *
 * Shards of a fit differ in `targets`; their `p_holm` and `p_fdr` are redone. Shards of a screen are
 * blocks of columns, whose `column` the caller has renumbered; their ranks and selection are redone
 * from `rows`, the number of rows of x, and from the screen's `options`. A fit's merge uses neither.
 */
osre_status osre_table_merge(const struct osre_table *const *tables,
                             size_t count,
                             size_t rows,
                             const struct osre_options *options,
                             struct osre_table **out,
                             struct osre_error **error);

/**
 * A table of the `count` most notable rows: by `rank` if there is one, otherwise by `p_value`.
 */
osre_status osre_table_top(const struct osre_table *table,
                           size_t count,
                           struct osre_table **out,
                           struct osre_error **error);

/**
 * The table as aligned UTF-8 text. Free it with `osre_text_free`.
 *
 * `columns` picks and orders the table's columns; with none, all are shown. `labels`, if there are
 * any, names every column of x, to stand in place of the indices in `column` and `other`.
 */
osre_status osre_table_text(const struct osre_table *table,
                            const char *const *columns,
                            size_t column_count,
                            const char *const *labels,
                            size_t label_count,
                            char **out,
                            struct osre_error **error);

/**
 * Frees text from `osre_table_text`. NULL is allowed.
 */
void osre_text_free(char *text);

/**
 * Frees a table. NULL is allowed.
 */
void osre_table_free(struct osre_table *table);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* OSRE_H */
