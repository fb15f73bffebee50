package unmoved.probe;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.BaseStream;

/** Runs a call scenario's cases, each under a class loader of its own. */
public final class Driver {
    private static final int MOST_DRAINED = 10_000;
    /** On the frozen clock, so an idle thread costs no real time. */
    private static final long MILLIS_FOR_THREADS = 5000;

    private static volatile boolean spoiled;

    private Driver() {}

    public static void main(String[] arguments) {
        try {
            runCases();
        } catch (IOException | InterruptedException | RuntimeException | Error fault) {
            // Recorded as a case's outcome, this would pass every check.
            throw refuse("the Java probe failed: " + fault + " at " + Arrays.toString(fault.getStackTrace()));
        }
        Runtime.getRuntime().halt(0);
    }

    private static void runCases() throws IOException, InterruptedException {
        Map<?, ?> plan = Request.read(Request.PLAN);
        if (plan.get("error") instanceof String cause) {
            throw refuse(cause);
        }
        List<URL> path = new ArrayList<>();
        for (String entry : ((String) plan.get("classpath")).split(":")) {
            path.add(new File(entry).toURI().toURL());
        }
        System.setProperty("java.class.path", (String) plan.get("classpath"));
        List<?> classes = (List<?>) plan.get("cases");
        Map<String, Object> settings = settings();
        List<Object> streams = streams();
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        int first = Integer.parseInt(System.getenv().getOrDefault("UNMOVED_FIRST_CASE", "0"));
        for (int i = first; i < classes.size(); i++) {
            ClassLoader loader = new URLClassLoader(path.toArray(new URL[0]));
            Thread.currentThread().setContextClassLoader(loader);
            State.forget();
            Channel.beginCase((String) ((Map<?, ?>) Request.CASES.get(i)).get("name"), true);
            run((String) classes.get(i), loader);
            Thread.interrupted();
            awaitThreads(threads);
            State.reportChanges();
            reportChanged(settings);
            System.out.flush();
            System.err.flush();
            Channel.endCase();
            if (spoiled || !streams.equals(streams())) {
                break;
            }
            Logging.reset();
        }
    }

    /** The case changed something that a class loader does not contain, so the next one needs a new JVM. */
    static void spoil() {
        spoiled = true;
    }

    /** Ends the run over bad input. It does not return. */
    static Error refuse(String cause) {
        Channel.send("error", cause);
        Runtime.getRuntime().halt(2);
        return new AssertionError(cause);
    }

    /** What the whole JVM shares, by the name under which a change to it is reported. */
    private static Map<String, Object> settings() {
        Map<String, Object> settings = new TreeMap<>(Map.of("default time zone", TimeZone.getDefault().getID(),
                "default locale", Locale.getDefault(), "format locale", Locale.getDefault(Locale.Category.FORMAT)));
        System.getProperties().forEach((name, value) -> settings.put("property " + name, value));
        return settings;
    }

    private static void reportChanged(Map<String, Object> before) {
        Map<String, Object> now = settings();
        before.keySet().forEach(name -> now.putIfAbsent(name, null));
        now.forEach((name, value) -> {
            if (!Objects.equals(value, before.get(name))) {
                spoil();
                Channel.event("state", name, Json.object("value", Values.copy(value)), null);
            }
        });
    }

    private static List<Object> streams() {
        return Arrays.asList(System.in, System.out, System.err, Thread.getDefaultUncaughtExceptionHandler());
    }

    private static void run(String snippet, ClassLoader loader) {
        try {
            Class.forName(snippet.substring(0, snippet.lastIndexOf(Snippet.MARK)), true, loader);
        } catch (ClassNotFoundException | LinkageError error) {
            throw refuse(Request.SOURCE + " fails to load: " + (error.getCause() == null ? error : error.getCause()));
        }
        try {
            Reflect.opened(Class.forName(snippet, true, loader).getDeclaredMethod(Snippet.CASE_METHOD)).invoke(null);
            Channel.event("return", "case", Json.object("value", Values.copy(finish(State.result()))), null);
        } catch (InvocationTargetException | ExecutionException wrapper) {
            raised(wrapper.getCause());
        } catch (ReflectiveOperationException error) {
            throw refuse("a case cannot be started: " + error);
        } catch (InterruptedException | RuntimeException | Error error) {
            raised(error);
        }
    }

    private static void raised(Throwable error) {
        if (error instanceof NoClassDefFoundError && error.getCause() instanceof ClassNotFoundException missing) {
            throw refuse("the class " + missing.getMessage()
                    + " is not on the class path; add it to CLASSPATH in `env`");
        }
        if (error instanceof ClassFormatError || error instanceof VerifyError
                || error instanceof IncompatibleClassChangeError) {
            throw refuse("a class fails to load: " + error);
        }
        Channel.event("raise", "case", Values.error(error), Site.of(error));
    }

    /** Awaits a future, and drains a stream or an iterator. */
    private static Object finish(Object result) throws InterruptedException, ExecutionException {
        if (result != null && Spy.nameOf(result) != null) {
            return result;
        } else if (result instanceof CompletionStage<?> stage) {
            return finish(stage.toCompletableFuture().get());
        } else if (result instanceof Future<?> future) {
            return finish(future.get());
        } else if (result instanceof BaseStream<?, ?> stream) {
            return finish(stream.iterator());
        } else if (result instanceof Iterator<?> items) {
            for (int i = 0; items.hasNext(); i++) {
                if (i == MOST_DRAINED) {
                    Channel.send("note", "a stream or iterator was read no further than " + MOST_DRAINED + " items");
                    break;
                }
                Channel.event("return", "case", Json.object("yield", Values.copy(items.next())), null);
            }
            return null;
        }
        return result;
    }

    private static void awaitThreads(Set<Thread> before) throws InterruptedException {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (!before.contains(thread)) {
                if (!thread.isDaemon()) {
                    thread.join(MILLIS_FOR_THREADS);
                }
                spoiled |= thread.isAlive();
            }
        }
    }
}
