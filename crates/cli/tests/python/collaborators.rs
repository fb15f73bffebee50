use crate::*;

#[test]
fn a_stub_is_reached_however_the_function_was_imported_or_kept() {
    let rates = "
HANDLERS = []
def register(function):
    HANDLERS.append(function)
    return function
@register
def rate(currency, *, day=0):
    raise SystemError('the real one ran')
AT_LOAD = rate('load')
";
    let job =
        "import rates\nfrom rates import rate as alias\ndef run(): return [alias('a'), rates.HANDLERS[0]('b', day=2)]";
    let table = "source = 'job.py'\nstub = { 'rates.py:rate' = 'series(1, 2)' }\ncases.only = 'run()'";
    let project = project(&[("rates.py", rates), ("job.py", job)], table);
    assert_eq!(
        project.effects(),
        [
            r#"call rate {"args":["load",0]}"#,
            r#"call rate {"args":["a",0]}"#,
            r#"call rate {"args":["b",2]}"#,
            r#"return case {"value":[1,2]}"#,
        ]
    );
    assert_eq!(project.deltas_after("job.py", "alias('a')", "rates.rate(day=0, currency='a')"), NONE);
}

#[test]
fn methods_coroutines_generators_and_cached_functions_can_be_watched() {
    let job = "
import functools
class Mailer:
    def send(self, to): raise ValueError(to)
    @staticmethod
    async def ping(): return 1
@functools.lru_cache()
def double(n): return 2 * n
def lines(): yield 'a'
async def run():
    await Mailer.ping(), double(2), list(lines())
    Mailer().send(to='x')
";
    let table = "source = 'job.py'\ncases.only = 'run()'\n\
                 watch = ['job.py:Mailer.send', 'job.py:Mailer.ping', 'job.py:double', 'job.py:lines']";
    assert_eq!(
        project(&[("job.py", job)], table).effects(),
        [
            r#"call Mailer.ping {"args":[]}"#,
            r#"return Mailer.ping {"value":1}"#,
            r#"call double {"args":[2]}"#,
            r#"return double {"value":4}"#,
            r#"call lines {"args":[]}"#,
            r#"return lines {"yield":"a"}"#,
            r#"return lines {"value":null}"#,
            r#"call Mailer.send {"args":["x"]}"#,
            r#"raise Mailer.send {"type":"ValueError","message":"x"}"#,
            r#"raise case {"type":"ValueError","message":"x"}"#,
        ]
    );
}

#[test]
fn a_function_of_the_script_itself_can_be_watched() {
    let project = script("def fee(days): return 2 * days\nprint(fee(3))");
    assert_eq!(
        project.append("unmoved.toml", "watch = ['job.py:fee']").effects()[..3],
        [r#"call fee {"args":[3]}"#, r#"return fee {"value":6}"#, "log stdout 6"]
    );
}

#[test]
fn a_function_may_move_behind_a_re_export_and_a_dropped_call_is_a_delta() {
    let files = [("mail.py", "def send(to): pass"), ("job.py", "from mail import send\ndef run(): send(1)")];
    let table = "source = 'job.py'\nstub = { 'mail.py:send' = 'None' }\ncases.only = 'run()'";
    let moved = project(&files, table);
    moved.effects();
    moved.write("smtp.py", "def send(address): pass").write("mail.py", "from smtp import send");
    assert_eq!(moved.deltas_after("job.py", "from mail", "from smtp"), NONE);

    let dropped = project(&files, table);
    dropped.effects();
    assert_eq!(dropped.deltas_after("job.py", files[1].1, "def run(): pass"), ["missing call send"]);
}
