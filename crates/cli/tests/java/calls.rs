//! Call scenarios.

use crate::support::Project;
use crate::{LIBRARIES, assert_ledger, copy_of, replace};

const CART: &str = "src/shop/Cart.java";

fn shop(lines: &str) -> Project {
    let project = copy_of("shop");
    let head = format!("[scenario.job]\nsource = '{CART}'\nenv = {{ CLASSPATH = '{LIBRARIES}' }}\n");
    project.write("unmoved.toml", head + lines);
    project
}

fn recorded(lines: &str) -> Project {
    let project = shop(lines);
    project.unmoved(&["record"]).exits(0);
    project
}

#[test]
fn values_are_copied_whole_without_running_the_programs_code() {
    let project = recorded(
        r#"
        cases.numbers = 'same(List.of(1, 1.0, 0.1 + 0.2, Double.NaN, -0.0, Long.MAX_VALUE, new BigDecimal("1.50")))'
        cases.maps = 'var m = new LinkedHashMap<>(); m.put("z", Map.of(Size.S, new byte[] {1})); m.put("a", Set.of(2)); m'
        cases.lazy = 'first(spy("mailer", Mailer.class), List.of("one-shot").iterator())'
        cases.subclass = 'var tags = new Tags(); tags.add("x"); same(Collections.unmodifiableList(tags))'
        cases.stream = 'Stream.of(1, 2).map(n -> n * 2)'
        cases.future = 'CompletableFuture.supplyAsync(() -> "later")'
        cases.error = 'pay() // a comment'
        cases.worded = 'third(new ArrayList<>())'
        "#,
    );
    assert_ledger(
        &project,
        r#"
numbers
  return case {"value":[1,1.0,0.30000000000000004,{"$":"double","value":"NaN"},{"$":"double","value":"-0.0"},{"$":"long","value":"9223372036854775807"},{"$":"BigDecimal","value":"1.50"}]}
maps
  return case {"value":{"z":{"$":"Map","entries":[[{"$":"Size","value":"S"},{"$":"byte[]","hex":"01"}]]},"a":{"$":"Set","members":[2]}}}
lazy
  call mailer.send {"args":[{"$":"Iterator"}]}
  call mailer.send {"args":[{"$":"Loud","fields":{"next":{"$":"cycle","up":1}}}]}
  return case {"value":"one-shot"}
subclass
  return case {"value":{"$":"Tags","fields":{"(content)":["x"]}}}
stream
  return case {"yield":2}
  return case {"yield":4}
  return case {"value":null}
future
  return case {"value":"later"}
error
  raise case {"type":"Declined","message":"declined","fields":{"code":51}}
worded
  raise case {"type":"IndexOutOfBoundsException","fields":{}}"#,
    );
}

#[test]
fn what_a_call_leaves_changed_is_state_and_reaches_no_other_case() {
    let project = recorded(
        r#"
        cases.argument = 'sort(new int[] {2, 1}, List.of("a"))'
        cases.receiver = 'var cart = new Cart(); cart.add("tea"); cart.add("jam")'
        cases.property = 'System.setProperty("mode", "on")'
        cases.quits = 'System.exit(3)'
        cases.writes = 'save()'
        cases.fresh = 'List.of(made, saved(), System.getProperty("mode", "off"))'
        "#,
    );
    assert_ledger(
        &project,
        r#"
argument
  return case {"value":null}
  state argument 1 {"value":{"$":"array","items":[1,2]}}
receiver
  return case {"value":null}
  state made {"value":2}
  state receiver {"value":{"$":"Cart","fields":{"lines":[{"$":"Line","fields":{"name":"tea","size":{"$":"Size","value":"M"}}},{"$":"Line","fields":{"name":"jam","size":{"$":"Size","value":"M"}}}]}}}
property
  return case {"value":null}
  state property mode {"value":"on"}
quits
  exit command {"status":3}
writes
  fs.write cart.txt {"op":"write","text":"tea"}
  return case {"value":null}
fresh
  return case {"value":[0,false,"off"]}"#,
    );
    replace(&project, CART, "Arrays.sort(numbers)", "Arrays.sort(numbers.clone())");
    assert_eq!(project.unmoved(&["check", "--format", "json"]).exits(1).deltas(), ["missing state argument 1"]);
}

#[test]
fn spies_stubs_and_watches_are_events() {
    let project = recorded(
        r#"
        stub = { "src/shop/Rates.java:fetch" = "series(2, -1)" }
        watch = ["src/shop/Rates.java:Rates.round"]
        cases.replies = 'ask(spy("stock", Stock.class, Map.of("count", series(1, 2), "reserve", "r1")))'
        cases.raises = 'ask(spy("stock", Stock.class, Map.of("count", raises(new IOException("down")))))'
        cases.itself = 'spy("next", Supplier.class, Map.of("()", 7)).get()'
        cases.stubbed = 'price(3); price(3)'
        "#,
    );
    assert_ledger(
        &project,
        r#"
replies
  call stock.count {"args":["a"]}
  call stock.count {"args":["b"]}
  call stock.count {"args":["c"]}
  call stock.shelf {"args":["a"]}
  call stock.reserve {"args":["a"]}
  return case {"value":[1,2,2,{"$":"Optional","fields":{"value":null}},"r1"]}
raises
  call stock.count {"args":["a"]}
  raise case {"type":"IOException","message":"down","fields":{}}
itself
  call next {"args":[]}
  return case {"value":7}
stubbed
  call fetch {"args":["EUR"]}
  call Rates.round {"args":[6.0]}
  return Rates.round {"value":6.0}
  call fetch {"args":["EUR"]}
  call Rates.round {"args":[-3.0]}
  raise Rates.round {"type":"IllegalArgumentException","message":"negative","fields":{}}
  raise case {"type":"IllegalArgumentException","message":"negative","fields":{}}"#,
    );
}

#[test]
fn reads_records_and_statements_are_events() {
    let project =
        recorded("cases.read = 'read()'\ncases.log = 'log()'\ncases.store = 'store()'\ncases.again = 'store()'");
    assert_ledger(
        &project,
        r#"
read
  clock sleep {"seconds":2.0}
  clock now null
  env.read REGION null
  return case {"value":"1767225602000 null"}
log
  log logger {"level":"INFO","message":"2 items"}
  log logger {"level":"WARN","message":"tea is late","error":{"type":"IllegalStateException","message":"van","fields":{}}}
  return case {"value":null}
store
  db.exec cart.db {"sql":"create table t (a, b)","params":[]}
  db.exec cart.db {"sql":"BEGIN","params":[]}
  db.exec cart.db {"sql":"insert into t values (?, ?)","params":[1,"tea"]}
  db.exec cart.db {"sql":"insert into t values (?, ?)","params":[2,"tea"]}
  db.exec cart.db {"sql":"COMMIT","params":[]}
  return case {"value":null}
again
  db.exec cart.db {"sql":"create table t (a, b)","params":[]}
  db.exec cart.db {"sql":"BEGIN","params":[]}
  db.exec cart.db {"sql":"insert into t values (?, ?)","params":[1,"tea"]}
  db.exec cart.db {"sql":"insert into t values (?, ?)","params":[2,"tea"]}
  db.exec cart.db {"sql":"COMMIT","params":[]}
  return case {"value":null}"#,
    );
}

#[test]
fn another_draw_or_lambda_or_case_shifts_no_random_value_and_no_hash_order() {
    let project = recorded("cases.before = 'draw() != null'\ncases.draw = 'draw()'");
    let busier = "Math.random(); new Object().hashCode(); Runnable r = () -> {}; Supplier<UUID> ids";
    replace(&project, CART, "Supplier<UUID> ids", busier);
    replace(&project, "unmoved.toml", "draw() != null", "draw() != draw()");
    project.unmoved(&["check"]).exits(0);
}

#[test]
fn bad_input_is_an_error_with_its_cause() {
    for (lines, cause) in [
        ("cases.a = 'pay('", "case `a` does not parse"),
        (
            "cases.a = 'pay()'\ncases.b = 'refund()'",
            "case `b` does not compile: cannot find symbol; symbol: method refund()",
        ),
        ("cases.a = 'pay()'\nwatch = ['src/shop/Rates.java:ceil']", "has no method ceil"),
        (r#"cases.a = 'ask(spy("s", Stock.class, Map.of("count", "x")))'"#, "the method returns long"),
    ] {
        shop(lines).unmoved(&["record"]).exits(2).says(cause);
    }
    let project = shop("cases.a = 'pay()'");
    replace(&project, CART, "int made;", "int made = Integer.parseInt(\"x\");");
    project.unmoved(&["record"]).exits(2).says("fails to load: java.lang.NumberFormatException");
}

#[test]
fn pulling_a_method_up_or_writing_a_lambda_changes_nothing_and_reversing_a_sorted_map_does() {
    let project = Project::new();
    let methods = "int send(int n) { return n; } int cost() { return 1; }";
    let source = format!(
        "import java.util.*; class Mail {{ {methods} }} class Text {{ {methods} }} class Post {{
            static Object all() {{ return List.of(new Mail().send(1), new Text().send(2), new Mail().cost(), new Text().cost()); }}
            static Runnable task() {{ return new Runnable() {{ public void run() {{}} }}; }}
            static Object sorted() {{ var map = new TreeMap<String, Integer>(); map.putAll(Map.of(\"a\", 1, \"b\", 2)); return map; }} }}"
    );
    project.write("Post.java", source).write(
        "unmoved.toml",
        "[scenario.job]\nsource = 'Post.java'\nwatch = ['Post.java:Mail.send']\nstub = { 'Post.java:Mail.cost' = '9' }\n\
         cases = { all = 'all()', task = 'task()', sorted = 'sorted()' }",
    );
    project.unmoved(&["record"]).exits(0).says("[1, 2, 9, 1]");
    project.write("Base.java", format!("class Base {{ {methods} }}"));
    replace(&project, "Post.java", &format!("{{ {methods} }}"), "extends Base {}");
    replace(&project, "Post.java", "new Runnable() { public void run() {} }", "() -> {}");
    project.unmoved(&["check"]).exits(0);
    replace(&project, "Post.java", "Integer>()", "Integer>(Comparator.reverseOrder())");
    assert_eq!(project.unmoved(&["check", "--format", "json"]).exits(1).deltas(), ["value return case"]);
}
