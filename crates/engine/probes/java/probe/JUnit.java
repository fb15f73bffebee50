package unmoved.probe;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;

/** Makes each test a case. A case lies between what the runner's listeners do for its start and for its end. */
final class JUnit extends Hook {
    /** Held through a test, so that parallel ones take turns. A test that runs JUnit itself holds it twice. */
    private static final ReentrantLock TURN = new ReentrantLock();
    /** JUnit 5 runs older tests through JUnit 4, and then both announce them. */
    private static volatile boolean onPlatform;
    private static volatile String testClass;
    private static volatile Map<String, Object> outcome;

    private enum Step { START, FAIL, ABORT, SKIP, FINISH }

    private final Step step;
    private final boolean isPlatform;

    private JUnit(Step step, boolean isPlatform) {
        this.step = step;
        this.isPlatform = isPlatform;
    }

    static Hook version4(String method) {
        return switch (method) {
            case "fireTestStarted" -> new JUnit(Step.START, false);
            case "fireTestFailure" -> new JUnit(Step.FAIL, false);
            case "fireTestAssumptionFailed" -> new JUnit(Step.ABORT, false);
            case "fireTestIgnored" -> new JUnit(Step.SKIP, false);
            case "fireTestFinished" -> new JUnit(Step.FINISH, false);
            default -> null;
        };
    }

    static Hook platform(String method) {
        return switch (method) {
            case "executionStarted" -> new JUnit(Step.START, true);
            case "executionSkipped" -> new JUnit(Step.SKIP, true);
            case "executionFinished" -> new JUnit(Step.FINISH, true);
            default -> null;
        };
    }

    /** Whether this source holds tests or their helpers, and not code under test. */
    static boolean isTestCode(String file) {
        return file.startsWith(Request.PROJECT)
                && file.substring(Request.PROJECT.length()).matches(".*/src/test/.*|/tests?/.*")
                || testClass != null && file.equals(Sources.fileOf(testClass));
    }

    @Override
    void before(Object[] arguments) throws ReflectiveOperationException {
        onPlatform |= isPlatform;
        Object subject = arguments[1];
        if (step == Step.FAIL || step == Step.ABORT) {
            Explained.begin();
        }
        if (onPlatform != isPlatform || step == Step.START || TURN.getHoldCount() > 1) {
            return;
        }
        Map<String, Object> result = switch (step) {
            case FAIL -> failure(Reflect.call(subject, "getException"));
            case FINISH -> isPlatform ? resultOf(arguments[2]) : outcome;
            default -> Json.object("outcome", "skipped");
        };
        Object test = step == Step.FAIL || step == Step.ABORT ? Reflect.call(subject, "getDescription") : subject;
        if (!TURN.isHeldByCurrentThread()) {
            // A test that never starts, or a class whose set-up fails.
            if (result != null && !result.get("outcome").equals("passed")) {
                begin(test);
                finish(result);
            }
        } else if (step == Step.FINISH && isTest(test)) {
            finish(result);
        } else if ((step == Step.FAIL || step == Step.ABORT) && !outcome.containsKey("error")) {
            outcome = result;
        }
    }

    @Override
    void after(Object returned, Object[] arguments) throws ReflectiveOperationException {
        ended();
        if (onPlatform != isPlatform) {
            return;
        }
        if (step == Step.START && isTest(arguments[1])) {
            begin(arguments[1]);
        } else if (step == Step.FINISH && TURN.getHoldCount() > 1 && isTest(arguments[1])) {
            TURN.unlock();
        }
    }

    @Override
    void ended() {
        if (step == Step.FAIL || step == Step.ABORT) {
            Explained.end();
        }
    }

    private boolean isTest(Object test) throws ReflectiveOperationException {
        return !isPlatform || (Boolean) Reflect.call(test, "isTest");
    }

    private void begin(Object test) throws ReflectiveOperationException {
        TURN.lock();
        if (TURN.getHoldCount() > 1) {
            return;
        }
        testClass = isPlatform ? classOf(test) : (String) Reflect.call(test, "getClassName");
        String method = (String) Reflect.call(test, isPlatform ? "getLegacyReportingName" : "getMethodName");
        // Parameter types are left out, and so is the class that JUnit 4 puts after a name.
        String name = method == null || method.equals(testClass) ? testClass
                : testClass + "#"
                + (isPlatform ? method.replaceFirst("\\([\\w.$, \\[\\]]*\\)(?=(\\[\\d+])*$)", "") : method);
        outcome = Json.object("outcome", "passed");
        Output.intercept();
        Channel.beginCase(name, false);
    }

    private static void finish(Map<String, Object> result) {
        Output.finishLines();
        Channel.event("exit", "test", result, null);
        Channel.endCase();
        outcome = null;
        TURN.unlock();
    }

    private static String classOf(Object descriptor) throws ReflectiveOperationException {
        Object source = ((Optional<?>) Reflect.call(descriptor, "getSource")).orElse(null);
        if (source != null && Reflect.field(source, "className") instanceof String name) {
            return name;
        }
        Object parent = ((Optional<?>) Reflect.call(descriptor, "getParent")).orElse(null);
        return parent == null ? (String) Reflect.call(descriptor, "getDisplayName") : classOf(parent);
    }

    private static Map<String, Object> resultOf(Object result) throws ReflectiveOperationException {
        return switch (Reflect.call(result, "getStatus").toString()) {
            case "SUCCESSFUL" -> Json.object("outcome", "passed");
            case "ABORTED" -> Json.object("outcome", "skipped");
            default -> failure(((Optional<?>) Reflect.call(result, "getThrowable")).orElse(null));
        };
    }

    private static Map<String, Object> failure(Object error) {
        return Json.object("outcome", "failed", "error", error == null ? "unknown" : Values.name(error.getClass()));
    }
}
