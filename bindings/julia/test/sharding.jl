start_workers(count) = addprocs(count; exeflags = `--startup-file=no --project=$(Base.active_project())`)

let (X, y) = simulate(70, 150), pool = start_workers(3), names = string.("g", 1:150)
    X[:, 40] .= 1
    X[:, 140] = X[:, 3]
    workers = pool[1:2]

    @testset "$fit" for (fit, x, response) in [
        (fit_linear, X, y), (fit_logistic, X, y .> 0), (fit_additive, X[:, 1:20], y),
    ]
        @test agree(fit_sharded(fit, x, response; workers, shards = 5), coeftable(fit(x, response)))
    end

    @testset "options reach the shards of a fit" begin
        options = (; names, targets = ["g9", "g1", "g77"], unpenalized = ["g5"], variance = :classical)
        whole = coeftable(fit_linear(X, y; options...); level = 0.9)
        @test agree(fit_sharded(fit_linear, X, y; workers, shards = 8, level = 0.9, options...), whole)
    end

    @testset "a screen with $(keys(options))" for options in [
        (;), (; names, unpenalized = ["g150", "g1", "g80"], keep = 7), (; statistic = :distance, fdr = 0.2),
    ]
        Y = [y X[:, 99] .^ 2]
        @test agree(screen_sharded(X, Y; workers, shards = 4, options...), screen(X, Y; options...))
    end

    @testset "blocks of one column" begin
        few = X[:, 1:3]
        @test agree(screen_sharded(few, y; workers, shards = 9, unpenalized = 2), screen(few, y; unpenalized = 2))
    end

    @testset "bad input is raised as it is in one process" begin
        spoiled = setindex!(copy(X), NaN, 6, 120)
        for options in ((; unpenalized = 1), (; names))
            expected = refusal(() -> screen(spoiled, y; options...))
            @test refusal(() -> screen_sharded(spoiled, y; workers, options...)) == expected
        end
        @test refusal(() -> fit_sharded(fit_linear, spoiled, y; workers)) == refusal(() -> fit_linear(spoiled, y))
        @test contains(refusal(() -> screen_sharded(X, y; workers, iterations = 2)), "cannot be sharded")
        @test contains(refusal(() -> fit_sharded(fit_linear, X, y; workers, prescreen = 9)), "cannot be sharded")
    end

    @everywhere pool using OSRE
    @everywhere begin
        const FAILED = Ref(false)
        fails_once(X, y; options...) = FAILED[] ? fit_linear(X, y; options...) : (FAILED[] = true; error("flaky"))
        always_fails(X, y; options...) = error("broken")
        dies_on_one(X, y; options...) = myid() == $(pool[1]) ? exit() : fit_linear(X, y; options...)
        always_dies(X, y; options...) = exit()
    end

    @testset "a failed shard is retried or raised" begin
        whole = coeftable(fit_linear(X, y))
        @test agree(fit_sharded(fails_once, X, y; workers, shards = 4), whole)
        @test_throws "broken" fit_sharded(always_fails, X, y; workers)
        @test agree(fit_sharded(dies_on_one, X, y; workers, shards = 4), whole)
        @test pool[1] ∉ procs()
        @test_throws "no worker is left" fit_sharded(always_dies, X, y; workers = pool, shards = 4)
    end
end

@testset "SIGINT stops the shards and leaves the workers usable" begin
    setup = """
        using Distributed
        addprocs(2)
        @everywhere using OSRE
        @everywhere const BUSY = ReentrantLock()
        @everywhere fit_alone(X, y; options...) = @lock BUSY fit_linear(X, y; options...)
        """
    # The job after the interrupt gets the lock only if the shards before it have stopped.
    @test last(interrupt_child("fit_sharded(fit_alone, X, y; options...)"; setup)) == "interrupted, usable"
end
