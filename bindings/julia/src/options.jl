# Keyword arguments as the library's options.

"Runs `call(options)` with the keywords set. `progress` is the binding's own; `nothing` leaves a default."
function with_options(@nospecialize(call), @nospecialize(keywords), layout::Layout)
    options = @ccall library.osre_options_new()::Pointer
    try
        for (name, value) in pairs(keywords)
            name === :progress || value === nothing || set_option(options, string(name), value, layout)
        end
        return watching(() -> call(options), options, get(keywords, :progress, nothing))
    finally
        @ccall library.osre_options_free(options::Pointer)::Cvoid
    end
end

function set_option(options::Pointer, name::String, @nospecialize(value), layout::Layout)::Nothing
    type = @ccall library.osre_option_type(name::Cstring)::Cstring
    if type == C_NULL
        # The library's own error lists the valid names.
        @checked unlabelled osre_options_set_int(options::Pointer, name::Cstring, 0::Int64)
    end
    type = unsafe_string(type)
    if type == "indices"
        list = name == "clusters" ? label_codes(name, value) : offsets(name, value, layout)
        @checked unlabelled osre_options_set_indices(
            options::Pointer, name::Cstring, list::Ptr{Csize_t}, length(list)::Csize_t)
    elseif type == "doubles"
        numbers = doubles(name, value)
        @checked unlabelled osre_options_set_doubles(
            options::Pointer, name::Cstring, numbers::Ptr{Float64}, length(numbers)::Csize_t)
    elseif type == "matrix"
        matrix = first(encode(name, value))
        @checked unlabelled osre_options_set_matrix(options::Pointer, name::Cstring, matrix::Ref{Lent})
    elseif value isa Union{Symbol, AbstractString}
        @checked unlabelled osre_options_set_string(options::Pointer, name::Cstring, string(value)::Cstring)
    elseif type == "int" && value isa Real && isinteger(value) && typemin(Int64) <= value <= typemax(Int64)
        @checked unlabelled osre_options_set_int(options::Pointer, name::Cstring, value::Int64)
    elseif value isa Real
        @checked unlabelled osre_options_set_double(options::Pointer, name::Cstring, value::Float64)
    else
        refuse("option `$name` must be a single $type, and was given a $(typeof(value))")
    end
    return
end

"A number for each distinct label."
function label_codes(argument::String, labels)::Vector{Csize_t}
    labels isa AbstractArray || refuse("$argument: is a $(typeof(labels)), and must be a vector of labels")
    codes = Dict{eltype(labels), Csize_t}()
    return map(enumerate(listed(argument, labels))) do (row, label)
        is_missing = label === missing || label === nothing || label isa AbstractFloat && isnan(label)
        is_missing ? refuse("$argument, row $row: is missing") : get!(codes, label, length(codes))
    end
end
