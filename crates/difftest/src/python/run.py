driver = jit.JitDriver(greens=[], reds=["turn", "carried", "kept"])


def run():
    turn = carried = 0
    kept = Base(0)
    while turn < 24:
        driver.jit_merge_point(turn=turn, carried=carried, kept=kept)
        try:
            kept = step(turn, carried, kept)
            carried = kept.a
        except Failure as failure:
            carried = failure.code
        # The handlers of failed checks
        turn += 1
        note(carried)
        if turn & 3 == 0:
            print(world.hash)
    print(kept.b)
