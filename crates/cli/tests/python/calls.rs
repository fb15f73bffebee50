use crate::*;

#[test]
fn spies_reply_raise_and_go_through_a_series() {
    let source = "
def fetch(api, tell):
    for attempt in range(3):
        try:
            return tell(api.get(attempt, fresh=True)), api.close()
        except TimeoutError:
            pass
";
    let case = r#"fetch(spy("api", {"get": series(raises(TimeoutError), 7)}), spy("tell", {"()": "ok"}))"#;
    assert_eq!(
        calling(source, case).effects(),
        [
            r#"call api.get {"args":[0],"kwargs":{"fresh":true}}"#,
            r#"call api.get {"args":[1],"kwargs":{"fresh":true}}"#,
            r#"call tell {"args":[7]}"#,
            r#"call api.close {"args":[]}"#,
            r#"return case {"value":{"$":"tuple","items":["ok",null]}}"#,
        ]
    );
}

#[test]
fn any_reply_can_be_awaited_and_is_plain_when_it_is_not() {
    let source = "
import asyncio
async def poll(api):
    later = api.rows()
    both = await asyncio.gather(api.rows(), api.nothing())
    return [api.rows(), await later, both, await asyncio.wait_for(api.rows(), 1), [x async for x in api.rows()]]
";
    let events = calling(source, r#"poll(spy("api", {"rows": [1]}))"#).effects();
    assert_eq!(events.last().unwrap(), r#"return case {"value":[[1],[1],[[1],null],[1],[1]]}"#);
}

#[test]
fn generators_are_drained_in_step_with_their_effects() {
    let expected = [r#"return case {"yield":1}"#, "log stdout between", r#"return case {"value":null}"#];
    for prefix in ["", "async "] {
        let source = format!("{prefix}def items():\n    yield 1\n    print('between')\n");
        assert_eq!(calling(&source, "items()").effects(), expected);
    }
}

#[test]
fn editing_a_copy_in_place_of_the_argument_is_caught() {
    let project = calling("def top_up(items):\n    items.append(0)\n", "top_up([1])");
    assert_eq!(project.effects(), [r#"return case {"value":null}"#, r#"state argument 1 {"value":[1,0]}"#]);
    assert_eq!(project.deltas_after("job.py", "items.append", "list(items).append"), ["missing state argument 1"]);
}

#[test]
fn the_receiver_and_variables_of_modules_and_classes_are_state() {
    let source = "
UNTOUCHED = [1]
class Cart:
    count = 0
    def add(self, item):
        import audit
        audit.SEEN.append(item)
        self.__last = item
        Cart.count += 1
";
    let project = calling(source, "cart = Cart(); cart.add('tea')");
    assert_eq!(
        project.write("audit.py", "SEEN = []\nOTHER = 1\n").effects()[1..],
        [
            r#"state Cart.count {"value":1}"#,
            r#"state SEEN {"value":["tea"]}"#,
            r#"state receiver {"value":{"$":"Cart","fields":{"_Cart__last":"tea"}}}"#,
        ]
    );
    assert_eq!(project.deltas_after("job.py", "UNTOUCHED", "import audit\nUNTOUCHED"), NONE);
}

#[test]
fn an_errors_type_counts_and_the_interpreters_wording_does_not() {
    let project = calling("def first(items):\n    for item in items:\n        return item\n", "first(3)");
    assert_eq!(project.effects(), [r#"raise case {"type":"TypeError"}"#]);
    assert_eq!(
        project.deltas_after("job.py", "for item in items:\n        return item", "\n    return items[0]"),
        NONE
    );
    assert_eq!(project.deltas_after("job.py", "return items[0]", "raise ValueError"), ["value raise case"]);
}

#[test]
fn the_programs_own_wording_of_an_error_counts() {
    let source = "
class Late(Exception):
    def __init__(self, days): self.days = days
    def __str__(self): return f'{self.days} days late'
def throw(error): raise error
";
    let cases = "source = 'job.py'\ncases.a = 'throw(Late(2))'\ncases.b = 'throw(TypeError(\"ours\"))'";
    assert_eq!(
        project(&[("job.py", source)], cases).effects(),
        [
            r#"raise case {"type":"Late","message":"2 days late","fields":{"days":2}}"#,
            r#"raise case {"type":"TypeError","message":"ours"}"#,
        ]
    );
}

#[test]
fn a_case_that_exits_crashes_or_hangs_spoils_no_other() {
    let source = "import os, sys\ndef spin():\n    while True: pass\n";
    let cases = "source = 'job.py'\ntimeout = '3s'\ncases.a = 'sys.exit(3)'\ncases.b = 'os._exit(0)'\n\
                 cases.c = 'os.abort()'\ncases.d = 'spin()'\ncases.e = 'abs(-1)'";
    assert_eq!(
        project(&[("job.py", source)], cases).effects(),
        [
            r#"exit command {"status":3}"#,
            r#"exit command {"status":0}"#,
            r#"exit command {"signal":"SIGABRT"}"#,
            r#"exit command {"timed_out":true}"#,
            r#"return case {"value":1}"#,
        ]
    );
}

#[test]
fn every_case_starts_from_a_freshly_loaded_module_and_fresh_files() {
    let source = "
import os, random
random.seed(4)
INPUT, COUNT = open('input.txt'), 0
def step():
    global COUNT
    COUNT += 1
    return [COUNT, INPUT.readline(), random.randrange(100), os.path.exists('made')]
def make():
    os.mkdir('made')
";
    let cases = "source = 'job.py'\ncases.a = 'step()'\ncases.b = 'step()'\ncases.c = 'make()'\ncases.d = 'step()'";
    let events = project(&[("job.py", source), ("input.txt", "one\ntwo\n")], cases).effects();
    assert_eq!(events.iter().filter(|event| *event == r#"return case {"value":[1,"one\n",30,false]}"#).count(), 3);
}

#[test]
fn a_thread_that_loading_starts_serves_every_case() {
    let source =
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\npool.submit(int).result()";
    let cases =
        "source = 'job.py'\ncases.a = 'pool.submit(abs, -1).result()'\ncases.b = 'pool.submit(abs, -2).result()'";
    assert_eq!(
        project(&[("job.py", source)], cases).effects(),
        [r#"return case {"value":1}"#, r#"return case {"value":2}"#]
    );
}

#[test]
fn a_method_without_a_reply_can_be_entered() {
    let project = calling("def save(db):\n    with db.begin():\n        db.put(1)", "save(spy('db'))");
    assert_eq!(project.effects()[1], r#"call db.begin().__enter__ {"args":[]}"#);
    assert_ne!(project.deltas_after("job.py", "    db.put(1)", "    pass\n    db.put(1)"), NONE);
}

#[test]
fn less_obvious_results_and_state_count_too() {
    let source = "
import collections, contextvars, functools, itertools, logging, os, re
IDS, USER = itertools.count(), contextvars.ContextVar('user')
def run(sink):
    os.environ['MODE'] = 'a'
    next(IDS), USER.set('ann')
    logging.warning('x', extra={'order': 1})
    sink(re.match('.', 'ab'), collections.deque(maxlen=2), functools.partial(abs, 3))
    raise KeyError from OSError()
";
    let project = calling(source, "run(spy('sink'))");
    project.effects();
    for (old, new, delta) in [
        ("= 'a'", "= 'b'", "value state os.environ[MODE]"),
        ("next(IDS)", "next(IDS), next(IDS)", "value state IDS"),
        ("'ann'", "'bob'", "value state USER"),
        ("'order': 1", "'order': 2", "value log logger"),
        ("'.'", "'..'", "value call sink"),
        ("maxlen=2", "maxlen=3", "value call sink"),
        ("abs, 3", "abs, 4", "value call sink"),
        ("from OSError()", "from None", "value raise case"),
    ] {
        assert_eq!(project.write("job.py", source).deltas_after("job.py", old, new), [delta]);
    }
}

#[test]
fn a_renamed_variable_is_a_note_and_changing_the_wrong_one_a_delta() {
    let source = "hits = misses = 0\ndef count():\n    global hits, misses\n    hits += 1\n";
    let project = calling(source, "count()");
    project.unmoved(&["record"]).exits(0);
    project.write("job.py", source.replace("hits", "found")).unmoved(&["check"]).exits(0).says("hits to found");
    project.write("job.py", source);
    assert_eq!(
        project.deltas_after("job.py", "hits += 1", "misses += 1"),
        ["extra state misses", "missing state hits"]
    );
}
