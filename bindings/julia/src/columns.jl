# The columns of x: naming them in errors, and finding those that users pick.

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

"The index of each name, or 0 if it is repeated."
function name_places(names::Vector{String})::Dict{String, Int}
    places = Dict{String, Int}()
    foreach(((index, name),) -> places[name] = haskey(places, name) ? 0 : index, enumerate(names))
    return places
end

name_places(layout::Layout)::Dict{String, Int} = name_places(@something layout.names string.("x", 1:layout.count))

"Where each wanted name stands."
function positions(argument::String, wanted, places::Dict{String, Int})::Vector{Int}
    return map(wanted) do name
        index = get(() -> refuse("$argument: there is no column named $(repr(name))"), places, name)
        index > 0 ? index : refuse("$argument: several columns are named $(repr(name))")
    end
end

is_name(item)::Bool = item isa Union{Symbol, AbstractString}

"The indices, from 1, of columns picked by number, by name or by a mask. Many picks may share their `places`."
function picked(argument::String, columns, layout::Layout, places = nothing)::Vector{Int}
    columns isa Colon && return 1:layout.count
    items = listed(argument, columns)
    if isempty(items)
        return Int[]
    elseif all(item -> item isa Bool, items)
        length(items) == layout.count && return findall(Vector{Bool}(items))
        refuse("$argument: is a mask of $(length(items)) entries, and x has $(layout.count) columns")
    elseif all(is_name, items)
        return positions(argument, string.(items), @something places name_places(layout))
    end
    for item in items
        item isa Integer || refuse("$argument: holds $(shown(item)), and must hold only column numbers or only names")
        1 <= item <= layout.count ||
            refuse("$argument: index $item is out of range; x has columns 1 to $(layout.count)")
    end
    return items
end

"[`picked`](@ref) as the library counts."
offsets(argument::String, columns, layout::Layout, places = nothing)::Vector{Csize_t} =
    picked(argument, columns, layout, places) .- 1
