# Questions to a fitted model. docs/tables.md lists the columns of each answer.

"The table that a function of the library gives for `model`."
macro ask(model::Symbol, call::Expr)
    asked = Expr(:call, call.args[1], :($model.handle::Pointer), call.args[2:end]...)
    return esc(:(with_names(@produce(take_table, labeller($model.x), $asked), $model.x)))
end

"`@ask` for a function that takes options last, and reports its progress. `options` are keywords."
macro ask(model::Symbol, call::Expr, options::Symbol)
    settings = gensym(:settings)
    asked = Expr(:call, call.args..., :($settings::Pointer))
    return esc(:(with_options($settings -> @ask($model, $asked), $options, $model.x)))
end

"New rows for a model. A plain vector is one row, unless the model has a single column."
function new_rows(argument::String, X, fitted::Layout)::Lent
    is_row = X isa AbstractVector && fitted.count > 1
    return first(encode(argument, is_row ? permutedims(collect(X)) : X; fitted))
end

"""
    OSRE.coeftable(model; level = 0.95)

One row for each column of `X`, or each entry of `targets`: estimate, interval and p-values.
"""
coeftable(model::Model; level::Real = DEFAULT_LEVEL)::NamedTuple =
    level == DEFAULT_LEVEL ? map(copy, model.table) : @ask model osre_model_table(level::Float64)

"""
    OSRE.coef(model)

The corrected coefficients, without the intercept. For a smooth term, the mean square of its centred effect.
"""
coef(model::Model)::Vector{Float64} = copy(model.table.estimate)

"""
    OSRE.coefnames(model)

A name for each entry of `coef(model)`. Unnamed columns are `"x1"`, `"x2"` and so on.
"""
coefnames(model::Model)::Vector{String} =
    haskey(model.table, :name) ? copy(model.table.name) : string.("x", model.table.column)

"""
    OSRE.stderror(model)

The standard errors of `coef(model)`.
"""
stderror(model::Model)::Vector{Float64} = copy(model.table.std_error)

"""
    OSRE.confint(model; level = 0.95)

The lower and upper bounds of `coef(model)`, as the two columns of a matrix.
"""
function confint(model::Model; level::Real = DEFAULT_LEVEL)::Matrix{Float64}
    (; lower, upper) = coeftable(model; level)
    return [lower upper]
end

"""
    OSRE.vcov(model, columns = all; threads, progress)

The covariance matrix of the coefficients of `columns`.
"""
function vcov(model::Model, columns = model.table.column; options...)::Matrix{Float64}
    list = offsets("columns", columns, model.x)
    table = with_options(options, model.x) do settings
        @produce take_table labeller(model.x) osre_model_covariance_with(
            model.handle::Pointer, list::Ptr{Csize_t}, length(list)::Csize_t, settings::Pointer)
    end
    return reshape(table.covariance, length(list), length(list))
end

"""
    OSRE.nobs(model)

The number of rows that the fit used.
"""
nobs(model::Model)::Int = only(model.diagnostics.rows)

"""
    OSRE.predict(model, X; type = :response, threads, progress)

The initial fit's prediction for each row of `X`, which is a probability for a binary response, or with
`type = :link` the linear predictor. For intervals see [`mean_response`](@ref).
"""
function predict(model::Model, X; type::Symbol = :response, options...)::Vector{Float64}
    type in (:response, :link) || refuse("type: is $(repr(type)), and must be :response or :link")
    rows = new_rows("x", X, model.x)
    table = @ask model osre_model_predict_with(rows::Ref{Lent}) options
    return type === :response ? table.prediction : table.linear_predictor
end

"""
    diagnostics(model)

A named tuple of numbers that describe the fit: its sizes, intercept, noise level, penalty and convergence.
"""
diagnostics(model::Model)::NamedTuple = map(only, model.diagnostics)

"""
    initial_fit(model)

The sparse fit before its correction, with one row for every column of `X`.
"""
initial_fit(model::Model)::NamedTuple = @ask model osre_model_initial_fit()

"""
    simultaneous(model; level = 0.95, draws, seed, threads, progress)

The model's table with intervals that hold for all rows at once, and `p_westfall_young`.
"""
simultaneous(model::Model; level::Real = DEFAULT_LEVEL, options...)::NamedTuple =
    @ask model osre_model_simultaneous(level::Float64) options

"""
    mean_response(model, X; level = 0.95, threads, progress)

The corrected mean response at each row of `X`, with its interval. A row of zeros gives the intercept.
"""
function mean_response(model::Model, X; level::Real = DEFAULT_LEVEL, options...)::NamedTuple
    rows = new_rows("x", X, model.x)
    return @ask model osre_model_mean_response_with(rows::Ref{Lent}, level::Float64) options
end

"""
    contrasts(model, loadings; level = 0.95, threads, progress)

Inference on one linear combination of the coefficients for each row of `loadings`.
"""
function contrasts(model::Model, loadings; level::Real = DEFAULT_LEVEL, options...)::NamedTuple
    rows = new_rows("loadings", loadings, Layout(model.x.count, model.x.names, Dict()))
    return @ask model osre_model_contrasts_with(rows::Ref{Lent}, level::Float64) options
end

for question in (:squared_norm, :explained_variance)
    @eval function $question(model::Model, columns = nothing; level::Real = DEFAULT_LEVEL, options...)::NamedTuple
        list = columns === nothing ? C_NULL : offsets("columns", columns, model.x)
        count = columns === nothing ? 0 : length(list)
        return @ask model $(Symbol(:osre_model_, question, :_with))(
            list::Ptr{Csize_t}, count::Csize_t, level::Float64) options
    end
end

"""
    squared_norm(model, columns = all; level = 0.95, threads, progress)

Inference on the sum of the squared coefficients of `columns`.
"""
squared_norm

"""
    explained_variance(model, columns = all; level = 0.95, threads, progress)

Inference on the variance that `columns` explain, and on its share of the total.
"""
explained_variance

"""
    group_tests(model, groups; threads, progress)

For each group of columns, as in `[1:3, [7, 9]]`, the test that none of them has an effect.
"""
function group_tests(model::Model, groups::Union{AbstractVector, Tuple}; options...)::NamedTuple
    any(group -> group isa Number || is_name(group), groups) &&
        refuse("groups: must be a list of lists of columns, such as [1:3] or [[1], [2, 3]]")
    places = name_places(model.x)
    lists = Vector{Csize_t}[offsets("groups", group, model.x, places) for group in groups]
    columns, sizes = collect(Csize_t, Iterators.flatten(lists)), Csize_t.(length.(lists))
    return @ask model osre_model_group_tests(columns::Ptr{Csize_t}, sizes::Ptr{Csize_t}, length(sizes)::Csize_t) options
end

"""
    curve(model, column, points = a grid over its range; level = 0.95)

A column's centred effect, with pointwise and simultaneous bands.
"""
function curve(
    model::Model, column::Union{Integer, Symbol, AbstractString}, points = nothing; level::Real = DEFAULT_LEVEL
)::NamedTuple
    offset = only(offsets("column", column, model.x))
    list = points === nothing ? C_NULL : doubles("points", points)
    count = points === nothing ? 0 : length(list)
    return @ask model osre_model_curve(offset::Csize_t, list::Ptr{Float64}, count::Csize_t, level::Float64)
end
