# Screening.

for (name, symbol) in (:screen => :osre_screen, :screen_gcps => :screen_gcps)
    @eval function $(Symbol(:run_, name))(design::Lent, responses::Lent, layout::Layout, label, options)::NamedTuple
        return with_options(options, layout) do settings
            @produce take_table label $symbol(design::Ref{Lent}, responses::Ref{Lent}, settings::Pointer)
        end
    end
    @eval function $name(X, Y; names = nothing, options...)::NamedTuple
        (design, x_layout), (responses, y_layout) = encode("x", X; names), encode("y", Y)
        table = $(Symbol(:run_, name))(design, responses, x_layout, labeller(x_layout, y_layout), options)
        return with_names(table, x_layout)
    end
end

"""
    screen_gcps(X, Y; names, progress, options...)

Scores every column of `X` against one or more responses by generalized correlation projection. The table has a row
for each column, in order; `X[:, table.selected]` holds those that are kept.
"""
screen_gcps

"""
    screen(X, Y; statistic = :gcps, names, progress, options...)

[`screen_gcps`](@ref) with a choice of score: `:gcps`, `:trace`, `:linear` or `:distance`.
"""
screen
