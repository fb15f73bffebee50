package unmoved.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** What rewritten classes call. */
public final class Hooks {
    /** In the name of every method that the probe adds. */
    static final String MARK = "$unmoved";

    private static volatile Hook[] all = new Hook[256];
    private static int count;

    private Hooks() {}

    static synchronized int register(Hook hook) {
        Hook[] hooks = count < all.length ? all : Arrays.copyOf(all, 2 * count);
        hooks[count] = hook;
        all = hooks;
        return count++;
    }

    public static Object instead(Object[] arguments, int hook) throws Throwable {
        try {
            return all[hook].instead(arguments);
        } catch (Throwable error) {
            throw hideFrames(error);
        }
    }

    public static void before(Object[] arguments, int hook) {
        try {
            all[hook].before(arguments);
        } catch (Exception fault) {
            report(fault);
        }
    }

    public static void after(Object result, Object[] arguments, int hook) {
        try {
            all[hook].after(result, arguments);
        } catch (Exception fault) {
            report(fault);
        }
    }

    public static Throwable failed(Throwable error, int hook) {
        all[hook].failed(error);
        return hideFrames(error);
    }

    public static void initialized(Class<?> type) {
        State.initialized(type);
    }

    private static void report(Exception fault) {
        Channel.send("error", "the Java probe failed to record an event: " + fault);
    }

    private static Throwable hideFrames(Throwable error) {
        Throwable link = error;
        // Causes can form a ring.
        for (int i = 0; link != null && i < 20; i++, link = link.getCause()) {
            List<StackTraceElement> kept = new ArrayList<>();
            boolean isWrapper = false;
            for (StackTraceElement frame : link.getStackTrace()) {
                String method = frame.getMethodName();
                if (method.endsWith(MARK) && !isWrapper) {
                    kept.add(new StackTraceElement(null, frame.getModuleName(), null, frame.getClassName(),
                            method.replace(MARK, ""), frame.getFileName(), frame.getLineNumber()));
                } else if (!isWrapper && !method.startsWith(MARK) && !frame.getClassName().startsWith("unmoved.")) {
                    kept.add(frame);
                }
                isWrapper = method.endsWith(MARK);
            }
            link.setStackTrace(kept.toArray(new StackTraceElement[0]));
        }
        return error;
    }
}
