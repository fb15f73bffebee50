package unmoved.probe;

/** A call whose output and file changes are no events. */
class Explained extends Hook {
    private static final ThreadLocal<Integer> DEPTH = new ThreadLocal<>();

    @Override
    void before(Object[] arguments) throws Exception {
        begin();
    }

    @Override
    void ended() {
        end();
    }

    static boolean isActive() {
        return DEPTH.get() != null;
    }

    static void begin() {
        if (!isActive()) {
            Channel.send("explains", true);
        }
        DEPTH.set(isActive() ? DEPTH.get() + 1 : 1);
    }

    static void end() {
        DEPTH.set(DEPTH.get() > 1 ? DEPTH.get() - 1 : null);
        if (!isActive()) {
            Channel.send("explains", false);
        }
    }
}
