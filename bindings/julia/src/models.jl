# Fitting and showing models.

const DEFAULT_LEVEL = 0.95

"""
A fitted model. It is immutable, owns its data, and may be read from many threads at once.

After `deserialize` it keeps its table at level 0.95 and its diagnostics; other questions throw an `ArgumentError`.
"""
struct Model
    handle::Handle
    kind::String
    x::Layout
    y::Layout
    table::NamedTuple
    diagnostics::NamedTuple
end

function Model(handle::Handle, kind::String, x::Layout, y::Layout)
    table = @produce take_table unlabelled osre_model_table(handle::Pointer, DEFAULT_LEVEL::Float64)
    described = @produce take_table unlabelled osre_model_diagnostics(handle::Pointer)
    return Model(handle, kind, x, y, with_names(table, x), described)
end

for kind in ("linear", "logistic", "additive")
    @eval function $(Symbol(:fit_, kind))(X, y; names = nothing, options...)::Model
        (design, x_layout), (response, y_layout) = encode("x", X; names), encode("y", y)
        collect_dropped_models()
        own, label = owner(design.rows * design.cols), labeller(x_layout, y_layout)
        handle = with_options(options, x_layout) do settings
            @produce own label $(Symbol(:osre_fit_, kind))(design::Ref{Lent}, response::Ref{Lent}, settings::Pointer)
        end
        return Model(handle, $kind, x_layout, y_layout)
    end
end

"""
    fit_linear(X, y; names, progress, options...)

Fits a linear model with an intercept, with an interval and a p-value for every column of `X`, of which there may be
more than rows. `X` is a matrix or a table of columns, and `names` names the columns of a matrix. `options` are those
of docs/options.md, such as `targets = [1, 2]` or `variance = :classical`.
"""
fit_linear

"""
    fit_logistic(X, y; names, progress, options...)

[`fit_linear`](@ref) for a response of zeros and ones, booleans or two levels. `link` is `:logit`, `:probit` or
`:cloglog`.
"""
fit_logistic

"""
    fit_additive(X, y; names, progress, options...)

Fits a sum of smooth functions, one for each column of `X`. `linear_terms` makes the model partially linear, and `link`
makes the response binary. See [`fit_linear`](@ref) for the arguments, and [`curve`](@ref) for the functions.
"""
fit_additive

"""
    refit(model, y; threads, progress)

The same model for a new response, reusing the work that depends on `X` alone.
"""
function refit(model::Model, y; options...)::Model
    response, y_layout = encode("y", y)
    collect_dropped_models()
    own, label = owner(response.rows * model.x.count), labeller(model.x, y_layout)
    handle = with_options(options, model.x) do settings
        @produce own label osre_model_refit(model.handle::Pointer, response::Ref{Lent}, settings::Pointer)
    end
    return Model(handle, model.kind, model.x, y_layout)
end

top(model::Model, count::Integer = 10)::NamedTuple = top(model.table, count)

Base.broadcastable(model::Model)::Ref{Model} = Ref(model)

Base.show(io::IO, model::Model)::Nothing =
    print(io, "OSRE $(model.kind) model of $(nobs(model)) rows and $(model.x.count) columns")

function Base.show(io::IO, ::MIME"text/plain", model::Model)::Nothing
    best, total = top(model), length(model.table.column)
    println(io, model)
    for levels in values(model.y.levels)
        println(io, "The response is 1 for $(repr(levels[2])) and 0 for $(repr(levels[1]))")
    end
    columns = [:column, :estimate, :lower, :upper, :p_value, :p_holm]
    all(iszero, best.status) || push!(columns, :status)
    print_table(io, best; columns)
    print(io, "Top $(length(best.column)) of $total by p-value, with 95% intervals")
    flagged = count(!iszero, model.table.status)
    return flagged == 0 ? nothing : print(io, "; $flagged without inference (see `status`)")
end
