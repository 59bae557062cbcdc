# From the data that users hold to numbers.

"The names and columns of a named tuple, a data frame, or anything else whose properties are columns."
function named_columns(argument::String, table)::Tuple{Vector{String}, Vector{Any}}
    names = table isa Union{AbstractArray, AbstractDict, Tuple} ? () : propertynames(table)
    isempty(names) && refuse("$argument: is a $(typeof(table)), and must be a matrix, a vector or a table of columns")
    return String[string(name) for name in names], Any[getproperty(table, name) for name in names]
end

"""
The numbers of an argument, lent in place where possible, and its layout. New data for a model passes the model's
layout as `fitted`: then a table's columns are found by name, and factors keep their coding.
"""
function encode(argument::String, x; names = nothing, fitted::Union{Nothing, Layout} = nothing)::Tuple{Lent, Layout}
    names === nothing || (names = string.(listed("names", names)))
    if x isa AbstractVecOrMat
        count, columns = size(x, 2), eachcol(x)
    else
        own_names, columns = named_columns(argument, x)
        if fitted !== nothing && fitted.names !== nothing && fitted.names != own_names
            allunique(fitted.names) || refuse("$argument: must have the fit's column names in order, since some repeat")
            own_names, columns = fitted.names, columns[positions(argument, fitted.names, name_places(own_names))]
        end
        count, names = length(columns), something(names, own_names)
    end
    if fitted !== nothing
        count == fitted.count || refuse("$argument: has $count columns, and must have $(fitted.count) as in the fit")
    elseif names !== nothing && length(names) != count
        refuse("names: has $(length(names)) entries, and $argument has $count columns")
    end
    layout = @something fitted Layout(count, names, Dict())
    x isa AbstractVecOrMat{<:Real} && return Lent(lendable(x)), layout

    values = Matrix{Float64}(undef, count > 0 && first(columns) isa AbstractVector ? length(first(columns)) : 0, count)
    for (index, column) in enumerate(columns)
        fault(cause; row = 0) =
            refuse("$argument$(row > 0 ? ", row $row" : ""), column $(label(layout, index)): $cause")
        column isa AbstractVector || fault("is a $(typeof(column)), and must be a vector")
        length(column) == size(values, 1) || fault("has $(length(column)) rows, and the first has $(size(values, 1))")
        levels = encode_column!(view(values, :, index), column, get(layout.levels, index, nothing), fitted, fault)
        fitted === nothing && levels !== nothing && (layout.levels[index] = levels)
    end
    return Lent(values), layout
end

"Whether a column needs no coding. In place of a factor, numbers from 0 to 1 are codes, unless they are its levels."
holds_numbers(column::AbstractVector, ::Nothing)::Bool = all(value -> value isa Real, column)
holds_numbers(column::AbstractVector, levels::Vector)::Bool =
    all(value -> value isa Real && 0 <= value <= 1 && !any(isequal(value), levels), column)

"Writes a column's numbers, which for a factor are 0 and 1, and returns its levels if it is one."
function encode_column!(out::AbstractVector{Float64}, column::AbstractVector, levels, fitted, fault::Function)
    for (row, value) in enumerate(column)
        (value === missing || value === nothing) && fault("is missing"; row)
    end
    if holds_numbers(column, levels)
        copyto!(out, column)
        return nothing
    end
    if levels === nothing
        found = unique(column)
        is_one_type = allequal(typeof, found) || all(value -> value isa AbstractString, found)
        is_factor = length(found) == 2 && is_one_type && !(first(found) isa Union{Number, AbstractArray})
        if fitted !== nothing || !is_factor
            row = findfirst(value -> !(value isa Real), collect(column))
            wanted = fitted === nothing ? "numbers, or exactly two levels" : "numbers, as in the fit"
            fault("is $(shown(collect(column)[row])); the column must hold $wanted"; row)
        end
        levels = sort!(found)
    end
    for (row, value) in enumerate(column)
        level = findfirst(isequal(value), levels)
        level === nothing && fault("is $(shown(value)); the fit's levels are $(join(repr.(levels), " and "))"; row)
        out[row] = level - 1
    end
    return levels
end

"A vector of the items of a list, of a matrix with one row or column, or of a single value."
function listed(argument::String, values)::Vector
    (values isa Number || is_name(values)) && return [values]
    applicable(iterate, values) || refuse("$argument: is a $(typeof(values)), and must be a list")
    items = collect(values)
    count(>(1), size(items)) > 1 && refuse("$argument: has size $(size(items)), and must be a vector")
    return vec(items)
end

"A vector of doubles from a number or a list of them."
function doubles(argument::String, values)::Vector{Float64}
    items = listed(argument, values)
    at = findfirst(item -> !(item isa Real), items)
    at === nothing || refuse("$argument: entry $at is $(shown(items[at])), and must be a number")
    return items
end
