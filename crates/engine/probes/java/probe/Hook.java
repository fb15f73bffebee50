package unmoved.probe;

/** What happens at a rewritten call. The arguments start with the receiver, where there is one. */
abstract class Hook {
    /** Whether {@link #instead} runs in place of the call, and none of the other methods. */
    boolean replaces() {
        return false;
    }

    Object instead(Object[] arguments) throws Throwable {
        throw new UnsupportedOperationException();
    }

    void before(Object[] arguments) throws Exception {}

    void after(Object result, Object[] arguments) throws Exception {
        ended();
    }

    void failed(Throwable error) {
        ended();
    }

    /** Either way. */
    void ended() {}
}
