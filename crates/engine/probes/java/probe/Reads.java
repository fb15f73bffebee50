package unmoved.probe;

import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import unmoved.probe.ClassFile.Reference;

/** Reads of the clock and the environment, and sleeps. */
final class Reads extends Hook {
    private static final int MOST_FOR_A_SITE = 20;
    private static final Map<String, Integer> COUNTS = new HashMap<>();

    private enum Kind { NOW, MONOTONIC, SLEEP, VARIABLE, ENVIRONMENT }

    private final Kind kind;
    private final Site site;

    private Reads(Kind kind, Site site) {
        this.kind = kind;
        this.site = site;
    }

    static Hook atCall(String name, Reference called, Site site) {
        boolean bare = called.descriptor().startsWith("()");
        Kind kind = switch (name) {
            case "System.currentTimeMillis", "Calendar.getInstance", "Clock.instant", "Clock.millis" -> Kind.NOW;
            case "Date.<init>", "GregorianCalendar.<init>" -> bare ? Kind.NOW : null;
            case "System.nanoTime" -> Kind.MONOTONIC;
            case "Thread.sleep", "TimeUnit.sleep" -> Kind.SLEEP;
            case "System.getenv" -> bare ? Kind.ENVIRONMENT : Kind.VARIABLE;
            default -> called.owner().startsWith("java/time/") && called.name().equals("now") ? Kind.NOW : null;
        };
        return kind == null ? null : new Reads(kind, site);
    }

    static synchronized void forget() {
        COUNTS.clear();
    }

    /** A site without a file is in a snippet, which is not the project's code. */
    static void report(String kind, String target, Site site) {
        if (site != null && site.file() == null) {
            return;
        }
        String key = kind + " " + target + (site == null ? "" : " " + site.file() + site.line());
        synchronized (Reads.class) {
            int count = COUNTS.getOrDefault(key, 0);
            if (count == MOST_FOR_A_SITE) {
                return;
            }
            COUNTS.put(key, count + 1);
        }
        Channel.event(kind, target, null, site == null ? Site.current() : site);
    }

    static void variable(Object name, Site site) {
        if (name instanceof String text) {
            report("env.read", text, site);
            if (System.getenv(text) == null) {
                Channel.send("unset", text);
            }
        }
    }

    @Override
    boolean replaces() {
        return kind == Kind.ENVIRONMENT;
    }

    @Override
    Object instead(Object[] arguments) {
        return Environment.watched();
    }

    @Override
    void before(Object[] arguments) {
        if (kind == Kind.VARIABLE) {
            variable(arguments[0], site);
        } else if (kind == Kind.SLEEP) {
            if (site == null || site.file() != null) {
                Channel.event("clock", "sleep", Json.object("seconds", nanos(arguments) / 1e9), site);
            }
        } else if (arguments.length == 0 || !(arguments[0] instanceof Clock clock)
                || clock.getClass().getName().equals("java.time.Clock$SystemClock")) {
            report("clock", kind == Kind.NOW ? "now" : "monotonic", site);
        }
    }

    private static double nanos(Object[] arguments) {
        if (arguments[0] instanceof TimeUnit unit) {
            return unit.toNanos((Long) arguments[1]);
        }
        if (arguments[0] instanceof Duration duration) {
            return TimeUnit.NANOSECONDS.convert(duration);
        }
        return (Long) arguments[0] * 1e6 + (arguments.length > 1 ? (Integer) arguments[1] : 0);
    }
}
