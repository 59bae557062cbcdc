# Lending an array to the library in place.

const Lendable = Union{Float64, Float32, Int8, Int32, Bool}

element_code(::Type{Float64})::Int32 = 0
element_code(::Type{Float32})::Int32 = 1
element_code(::Union{Type{Int8}, Type{Bool}})::Int32 = 2
element_code(::Type{Int32})::Int32 = 3

"Whether an array's entries lie in memory at fixed steps."
is_strided(x::AbstractArray)::Bool = x isa StridedArray
is_strided(x::Union{Adjoint, Transpose, PermutedDimsArray})::Bool = is_strided(parent(x))
is_strided(x::SubArray)::Bool =
    is_strided(parent(x)) && length(parentindices(x)) == ndims(parent(x)) &&
    all(index -> index isa Union{Int, AbstractRange{Int}}, parentindices(x)) || x isa StridedArray

"C's `osre_matrix`, followed by the array that it keeps alive."
mutable struct Lent
    const data::Pointer
    const rows::Csize_t
    const cols::Csize_t
    const row_stride::Cptrdiff_t
    const col_stride::Cptrdiff_t
    const element::Int32
    const array::AbstractVecOrMat
end

function Lent(x::AbstractVecOrMat{T}) where {T <: Lendable}
    steps = strides(x)
    return Lent(pointer(x), size(x, 1), size(x, 2), first(steps), last(steps), element_code(T), x)
end

"`x` itself if the library can read it in place, and otherwise a copy in the smallest type that holds it."
function lendable(x::AbstractVecOrMat{T})::AbstractVecOrMat where {T <: Real}
    # Two strides of 0, as a view of one repeated entry has, would tell the library that the matrix is packed.
    T <: Lendable && is_strided(x) && any(!iszero, strides(x)) && return x
    element = T <: Lendable && isconcretetype(T) ? T : T <: Union{UInt8, Int16, UInt16} ? Int32 : Float64
    return copyto!(Array{element}(undef, size(x)), x)
end
