# From the data that users hold to numbers, and from their ways to pick columns to indices.

"The number of an argument's columns, their names, and the two levels of those that are factors."
struct Layout
    count::Int
    names::Union{Nothing, Vector{String}}
    levels::Dict{Int, Vector{Any}}
end

function label(layout::Layout, column::Int)::String
    named = layout.names !== nothing && column <= layout.count
    return named ? "$column ($(repr(layout.names[column])))" : string(column)
end

"The function by which errors name a column of x or y."
labeller(x::Layout, y::Layout = unnamed(1))::Function = (argument, column) -> label(argument == "y" ? y : x, column)

unnamed(count::Int)::Layout = Layout(count, nothing, Dict())

refuse(message::String) = throw(ArgumentError(message))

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
    if x isa AbstractVecOrMat
        count, columns = size(x, 2), eachcol(x)
    else
        own_names, columns = named_columns(argument, x)
        if fitted !== nothing && fitted.names !== nothing && fitted.names != own_names
            own_names, columns = fitted.names, columns[positions(argument, fitted.names, own_names)]
        end
        count, names = length(columns), something(names, own_names)
    end
    if fitted !== nothing
        count == fitted.count || refuse("$argument: has $count columns, and must have $(fitted.count) as in the fit")
    elseif names !== nothing && length(names) != count
        refuse("names: has $(length(names)) entries, and $argument has $count columns")
    end
    layout = @something fitted Layout(count, names === nothing ? nothing : string.(collect(names)), Dict())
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

"Writes a column's numbers, which for a factor are 0 and 1, and returns its levels if it is one."
function encode_column!(out::AbstractVector{Float64}, column::AbstractVector, levels, fitted, fault::Function)
    for (row, value) in enumerate(column)
        (value === missing || value === nothing) && fault("is missing"; row)
    end
    if all(value -> value isa Real, column)
        copyto!(out, column)
        return nothing
    end
    if levels === nothing
        found = unique(column)
        is_factor = length(found) == 2 && allequal(typeof, found) && !(first(found) isa Union{Number, AbstractArray})
        if fitted !== nothing || !is_factor
            row = findfirst(value -> !(value isa Real), collect(column))
            wanted = fitted === nothing ? "numbers, or exactly two levels" : "numbers, as in the fit"
            fault("is $(repr(collect(column)[row])); the column must hold $wanted"; row)
        end
        levels = sort!(found)
    end
    for (row, value) in enumerate(column)
        level = findfirst(isequal(value), levels)
        level === nothing && fault("is $(repr(value)); the fit's levels are $(join(repr.(levels), " and "))"; row)
        out[row] = level - 1
    end
    return levels
end

"Where each wanted name stands among `names`."
function positions(argument::String, wanted, names::Vector{String})::Vector{Int}
    found = Dict{String, Int}()
    foreach(((index, name),) -> found[name] = haskey(found, name) ? 0 : index, enumerate(names))
    return map(wanted) do name
        index = get(() -> refuse("$argument: there is no column named $(repr(name))"), found, name)
        index > 0 ? index : refuse("$argument: several columns are named $(repr(name))")
    end
end

"The indices, from 1, of columns picked by number, by name or by a mask."
function picked(argument::String, columns, layout::Layout)::Vector{Int}
    items = columns isa Union{Number, Symbol, AbstractString} ? [columns] : vec(collect(columns))
    if isempty(items)
        return Int[]
    elseif all(item -> item isa Bool, items)
        length(items) == layout.count && return findall(Vector{Bool}(items))
        refuse("$argument: is a mask of $(length(items)) entries, and x has $(layout.count) columns")
    elseif all(item -> item isa Union{Symbol, AbstractString}, items)
        return positions(argument, string.(items), something(layout.names, String[]))
    end
    for item in items
        item isa Integer || refuse("$argument: holds $(repr(item)), and must hold column numbers or names")
        1 <= item <= layout.count ||
            refuse("$argument: index $item is out of range; x has columns 1 to $(layout.count)")
    end
    return items
end

"[`picked`](@ref) as the library counts."
offsets(argument::String, columns, layout::Layout)::Vector{Csize_t} = picked(argument, columns, layout) .- 1

"A vector of doubles from a number or a list of them."
function doubles(argument::String, values)::Vector{Float64}
    items = values isa Union{Number, Symbol, AbstractString} ? [values] : vec(collect(values))
    at = findfirst(item -> !(item isa Real), items)
    at === nothing || refuse("$argument: entry $at is $(repr(items[at])), and must be a number")
    return items
end
