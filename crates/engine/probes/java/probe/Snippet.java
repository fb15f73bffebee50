package unmoved.probe;

/** What the code generated around a case's snippet calls, when the snippet does not end in a method call. */
public final class Snippet {
    /** In the name of every generated class. */
    public static final String MARK = "$Unmoved";
    public static final String CASE_METHOD = "unmoved$case";
    public static final String STUB_METHOD = "unmoved$stub";

    private Snippet() {}

    public static void begin() {
        new State(false).before(new Object[0]);
    }

    public static void value(Object value) {
        new State(false).after(value, new Object[0]);
    }
}
