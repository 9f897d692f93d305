//! Allocation, roots and barriers, under a collector that moves things as often as it can.

use std::fmt::Write;

use crate::{Backend, check_prints};

tests![
    a_list_grows_from_a_prebuilt_object,
    more_roots_than_one_mask_covers,
    large_arrays_are_marked_by_cards,
    a_dead_root_keeps_nothing_alive,
    a_second_way_into_a_loop_brings_its_roots,
    exceptions_pass_through_tables_and_keep_roots,
    narrow_items_are_truncated_and_extended
];

const NODE: &str = "
struct Node { next: ref, value: i64 }
array Refs of ref
fn @node(next: ref, value: int) -> ref {
    node = new Node
    set_field Node.next node, next
    set_field Node.value node, value
    return node
}
fn @show(node: ref) {
    value = get_field Node.value node
    call @print value
    return
}
";

fn a_list_grows_from_a_prebuilt_object(backend: Backend) {
    let text = "
    object $head = Node { value: 0 }
    fn @main() -> int {
        jump build(1)
    build(n: int):
        rest = get_field Node.next $head
        node = call @node rest, n
        set_field Node.next $head, node
        m = int_add n, 1
        more = int_le m, 300
        branch more, build(m), sum($head, 0)
    sum(at: ref, total: int):
        value = get_field Node.value at
        new_total = int_add total, value
        next = get_field Node.next at
        is_last = ref_eq next, null
        branch is_last, done, sum(next, new_total)
    done:
        call @print new_total
        return 0
    }";
    check_prints(backend, &format!("{NODE}{text}"), [45150]);
}

fn more_roots_than_one_mask_covers(backend: Backend) {
    let mut text = format!("{NODE}fn @main() -> int {{\n");
    (0..70).for_each(|n| writeln!(text, "n{n} = call @node null, {n}").unwrap());
    let order = (0..70).map(|n| n * 3 % 70);
    order.clone().for_each(|n| writeln!(text, "call @show n{n}").unwrap());
    check_prints(backend, &format!("{text}return 0\n}}"), order);
}

fn large_arrays_are_marked_by_cards(backend: Backend) {
    let text = "
    fn @main() -> int {
        length = int_add 50000, 0
        array = new_array Refs length
        native gc_collect
        first = call @node null, 1
        set_item Refs array, 49999, first
        second = call @node null, 2
        fill_items Refs array, 127, 2, second
        copy_items Refs Refs array, 128, array, 30000, 1
        native gc_collect
        a = get_item Refs array, 49999
        b = get_item Refs array, 30000
        call @show a
        call @show b
        return 0
    }";
    check_prints(backend, &format!("{NODE}{text}"), [1, 2]);
}

/// The loop at `spin` makes no call, but the cycle through `collect` does.
fn a_second_way_into_a_loop_brings_its_roots(backend: Backend) {
    let text = "
    fn @f(node: ref, skips: int) {
        branch skips, collect(0), spin(0)
    spin(n: int):
        value = get_field Node.value node
        next = int_add n, value
        is_odd = int_and next, 1
        branch is_odd, spin(next), collect(next)
    collect(total: int):
        native gc_collect
        set_field Node.value node, 3
        call @print total
        more = int_lt total, 10
        branch more, spin(total), done
    done:
        return
    }
    fn @main() -> int {
        first = call @node null, 1
        call @f first, 0
        second = call @node null, 1
        call @f second, 1
        return 0
    }";
    check_prints(backend, &format!("{NODE}{text}"), [2, 8, 14, 0, 6, 12]);
}

fn a_dead_root_keeps_nothing_alive(backend: Backend) {
    let text = "
    struct File { id: i64 } finalizer @close
    fn @close(file: ref) {
        id = get_field File.id file
        call @print id
        return
    }
    fn @main() -> int {
        file = new File
        set_field File.id file, 7
        weak = native weak_ref_new file
        native gc_collect
        call @print 1
        keep_alive file
        native gc_collect
        target = native weak_ref_get weak
        is_dead = ref_eq target, null
        call @print is_dead
        return 0
    }";
    check_prints(backend, text, [1, 7, 1]);
}

fn exceptions_pass_through_tables_and_keep_roots(backend: Backend) {
    let text = "
    table #act from 5 = [@quiet, @loud]
    fn @quiet(n: int) -> float {
        x = int_to_float n
        return x
    }
    fn @loud(n: int) -> float {
        error = call @node null, n
        raise error
    }
    fn @attempt(key: int, fallback: ref) {
        x = dispatch #act key, 40
        error = catch fine, failed
    fine:
        n = float_to_int x
        call @print n
        jump done(fallback)
    failed:
        call @show fallback
        jump done(error)
    done(node: ref):
        call @show node
        return
    }
    fn @main() -> int {
        fallback = call @node null, 9
        call @attempt 5, fallback
        call @attempt 6, fallback
        return 0
    }";
    check_prints(backend, &format!("{NODE}{text}"), [40, 9, 9, 40]);
}

fn narrow_items_are_truncated_and_extended(backend: Backend) {
    let text = "
    array Shorts of i16
    object $two = Shorts [-2, 300]
    fn @copy(length: int) -> ref {
        shorts = new_array Shorts length
        fill_items Shorts shorts, 0, length, 65535
        copy_items Shorts Shorts $two, 0, shorts, 1, 2
        return shorts
    }
    fn @main() -> int {
        shorts = call @copy 3
        jump show(0)
    show(index: int):
        item = get_item Shorts shorts, index
        call @print item
        next = int_add index, 1
        length = length shorts
        more = int_lt next, length
        branch more, show(next), done
    done:
        return 0
    }";
    check_prints(backend, text, [-1, -2, 300]);
}
