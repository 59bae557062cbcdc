# Tables, which are named tuples of vectors, on their way from and to the library.

"What a column's numbers stand for: `:index`, `:integer`, `:flag` or `:double`."
column_type(name::Symbol)::Symbol = Symbol(unsafe_string(@ccall library.osre_column_type(name::Cstring)::Cstring))

"A copy of a table of the library, which is freed."
function take_table(table::Pointer)::NamedTuple
    rows = @ccall library.osre_table_rows(table::Pointer)::Csize_t
    names, columns = Symbol[], Vector[]
    try
        for index in 1:@ccall library.osre_table_cols(table::Pointer)::Csize_t
            text = @ccall library.osre_table_column_name(table::Pointer, (index - 1)::Csize_t)::Cstring
            data = @ccall library.osre_table_column(table::Pointer, text::Cstring)::Ptr{Float64}
            name, values = Symbol(unsafe_string(text)), unsafe_wrap(Vector{Float64}, data, rows)
            type = column_type(name)
            push!(names, name)
            push!(columns,
                type === :index ? Int.(values) .+ 1 :
                type === :integer ? Int.(values) :
                type === :flag ? Vector{Bool}(values) : copy(values))
        end
    finally
        free_table(table)
    end
    return NamedTuple{Tuple(names)}(Tuple(columns))
end

free_table(table::Pointer)::Nothing = @ccall library.osre_table_free(table::Pointer)::Cvoid

"The table with a `name` for each `column`, if the columns of x have names."
function with_names(@nospecialize(table::NamedTuple), layout::Layout)::NamedTuple
    (layout.names === nothing || !haskey(table, :column)) && return table
    return merge((; table.column, name = layout.names[table.column]), table)
end

"Runs `call(handles)` on the library's copies of the tables' numeric columns."
function with_tables(@nospecialize(call), tables::Vector{NamedTuple})
    handles = Pointer[]
    try
        for table in tables
            numeric = [name for name in keys(table) if table[name] isa AbstractVector{<:Real}]
            names = string.(numeric)
            columns = Vector{Float64}[table[name] .- (column_type(name) === :index) for name in numeric]
            allequal(length, columns) || refuse("table: its columns differ in length")
            rows, keep = isempty(columns) ? 0 : length(first(columns)), handle -> push!(handles, handle)
            @produce keep unlabelled osre_table_new(
                names::Ptr{Cstring}, columns::Ptr{Ptr{Float64}}, rows::Csize_t, length(names)::Csize_t)
        end
        return call(handles)
    finally
        foreach(free_table, handles)
    end
end

"""
    top(table, count = 10)

The `count` most notable rows of a table, or of a model's: by `rank` if there is one, otherwise by `p_value`.
"""
function top(@nospecialize(table::NamedTuple), count::Integer = 10)::NamedTuple
    count >= 0 || refuse("count: is $count, and must be 0 or more")
    isempty(table) && return table
    sort_keys = (; (name => table[name] for name in (:rank, :p_value) if haskey(table, name))...)
    order = with_tables(NamedTuple[(; column = eachindex(first(table)), sort_keys...)]) do handles
        @produce take_table unlabelled osre_table_top(only(handles)::Pointer, min(count, typemax(Int))::Csize_t)
    end
    return map(values -> values[order.column], table)
end

"""
    print_table([io], table; columns = all)

Prints a table as aligned text, with the names of the columns of x if it has them.
"""
function print_table(io::IO, @nospecialize(table::NamedTuple); columns = ())::Nothing
    chosen = String[string(name) for name in listed("columns", columns)]
    table = map(values -> values isa Real ? [values] : values, table)
    labels = haskey(table, :name) && haskey(table, :column) ? printable.(table.name) : String[]
    if haskey(table, :column)
        # Each row gets its own label, so that numbers too are shown from 1.
        labels = isempty(labels) ? string.(table.column) : labels
        table = merge(table, (; column = eachindex(labels)))
    end
    text = with_tables(NamedTuple[table]) do handles
        @produce take_text unlabelled osre_table_text(
            only(handles)::Pointer, chosen::Ptr{Cstring}, length(chosen)::Csize_t,
            labels::Ptr{Cstring}, length(labels)::Csize_t)
    end
    return print(io, text)
end

print_table(table::NamedTuple; columns = ())::Nothing = print_table(stdout, table; columns)

"A name as a C string of valid UTF-8."
printable(name::AbstractString)::String = map(char -> char == '\0' ? ' ' : isvalid(char) ? char : '\ufffd', name)

function take_text(text::Pointer)::String
    copied = unsafe_string(Ptr{UInt8}(text))
    @ccall library.osre_text_free(text::Pointer)::Cvoid
    return copied
end

"""
    merge_tables(tables; rows = 0, options...)

Stacks the tables of shards, and redoes ranks and multiplicity corrections. Shards of a screen need their `column`
renumbered first, the number of `rows` of x, and the screen's `keep` or `fdr`.
"""
function merge_tables(tables; rows::Integer = 0, options...)::NamedTuple
    rows >= 0 || refuse("rows: is $rows, and must be the number of rows of x")
    shards = collect(NamedTuple, tables)
    # The shards' `status` already shows which columns were `unpenalized`.
    merged = with_options((; options..., unpenalized = nothing), unnamed(0)) do settings
        with_tables(shards) do handles
            @produce take_table unlabelled osre_table_merge(
                handles::Ptr{Pointer}, length(handles)::Csize_t, rows::Csize_t, settings::Pointer)
        end
    end
    all(shard -> haskey(shard, :name), shards) || return merged
    return merge((; merged.column, name = reduce(vcat, [shard.name for shard in shards])), merged)
end
