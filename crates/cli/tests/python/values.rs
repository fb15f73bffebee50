use crate::*;

/// What is stored for this expression.
#[track_caller]
fn stored(source: &str, expression: &str) -> String {
    let events = calling(&format!("{source}\ndef same(value): return value"), &format!("same({expression})")).effects();
    assert_eq!(events.len(), 1, "{events:#?}");
    events[0].strip_prefix(r#"return case {"value":"#).unwrap().strip_suffix('}').unwrap().to_owned()
}

#[test]
fn nothing_is_lost_of_numbers_bytes_and_text() {
    assert_eq!(
        stored("", r#"[1, 1.0, float("nan"), -1e999, -0.0, 2**70, b"\xff", "\ud800", "é\n"]"#),
        concat!(
            r#"[1,1.0,{"$":"float","value":"nan"},{"$":"float","value":"-inf"},{"$":"float","value":"-0.0"},"#,
            r#"{"$":"int","value":"1180591620717411303424"},{"$":"bytes","hex":"ff"},{"$":"str","hex":"eda080"},"é\n"]"#
        )
    );
}

#[test]
fn the_standard_librarys_values_keep_their_types() {
    let source = "import collections, datetime, decimal, enum\nclass Size(enum.IntEnum): BIG = 1";
    assert_eq!(
        stored(
            source,
            "[Size.BIG, decimal.Decimal('1.50'), datetime.date(2020, 1, 2), {1: 2}, collections.deque([{3}])]"
        ),
        concat!(
            r#"[{"$":"Size","value":"BIG"},{"$":"Decimal","value":"1.50"},{"$":"date","value":"2020-01-02"},"#,
            r#"{"$":"dict","entries":[[1,2]]},{"$":"deque","items":[{"$":"set","members":[3]}]}]"#
        )
    );
}

#[test]
fn copying_runs_none_of_the_programs_code_and_consumes_nothing() {
    let source = "
class Lazy:
    __slots__ = ('_id', 'unset')
    def __init__(self): self._id = 1
    def __repr__(self): print('query'); return 'lazy'
    def __getattribute__(self, name): print('query', name)
def use(lazy, once, sink):
    sink(lazy, once)
    return list(once)
";
    assert_eq!(
        calling(source, "use(Lazy(), (n for n in [1, 2]), spy('sink'))").effects(),
        [r#"call sink {"args":[{"$":"Lazy","fields":{"_id":1}},{"$":"generator"}]}"#, r#"return case {"value":[1,2]}"#]
    );
}

#[test]
fn cycles_end_and_the_far_end_of_a_long_chain_counts() {
    assert_eq!(stored("loop = [1]\nloop.append([loop])", "loop"), r#"[1,[{"$":"cycle","up":2}]]"#);

    let project =
        calling("def chain():\n    link = 'end'\n    for _ in range(5000): link = [link]\n    return link", "chain()");
    project.effects();
    assert_eq!(project.deltas_after("job.py", "'end'", "'other'"), ["value return case"]);
}

#[test]
fn a_graph_with_countless_paths_is_cut_with_a_note() {
    let source = "def graph():\n    node = [0]\n    for _ in range(60): node = [node, node]\n    return node";
    calling(source, "graph()").unmoved(&["record"]).exits(0).says("some repeats are cut");
}

#[test]
fn the_order_of_a_maps_keys_does_not_count_and_that_of_a_sum_does() {
    let project = calling("def totals(): return {'a': 1, 'b': (0.1 + 0.2) + 0.3}", "totals()");
    project.effects();
    assert_eq!(
        project.deltas_after("job.py", "'a': 1, 'b': (0.1 + 0.2) + 0.3", "'b': (0.1 + 0.2) + 0.3, 'a': 1"),
        NONE
    );
    assert_eq!(project.deltas_after("job.py", "(0.1 + 0.2) + 0.3", "0.1 + (0.2 + 0.3)"), ["value return case"]);
}

#[test]
fn the_order_of_an_ordered_dict_counts() {
    let project =
        calling("from collections import OrderedDict\ndef make():\n    return OrderedDict(a=1, b=2)", "make()");
    project.unmoved(&["record"]).exits(0);
    assert_eq!(project.deltas_after("job.py", "a=1, b=2", "b=2, a=1"), ["value return case"]);
}
