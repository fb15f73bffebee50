package unmoved.probe;

import java.lang.reflect.Method;
import java.util.Set;

/** Reports the calls that the code under test makes on Mockito's mocks. A test's own calls only stub or verify. */
final class Mocks extends Hook {
    private static final Set<String> OBJECTS_OWN = Set.of("toString", "hashCode", "equals");

    @Override
    void before(Object[] arguments) throws ReflectiveOperationException {
        Object invocation = arguments[1];
        String method = ((Method) Reflect.call(invocation, "getMethod")).getName();
        if (!Channel.inCase() || OBJECTS_OWN.contains(method)) {
            return;
        }
        Site site = caller();
        if (site != null && !JUnit.isTestCode(site.file())) {
            Object mock = Reflect.call(arguments[0], "getMockSettings", "getMockName");
            Channel.event("call", mock + "." + method,
                    Values.arguments((Object[]) Reflect.call(invocation, "getArguments"), 0), site);
        }
    }

    /** An inline mock is the project's own class, so its method is on the stack, right below Mockito's advice. */
    private static Site caller() {
        return StackWalker.getInstance().walk(frames -> {
            String above = "";
            for (StackWalker.StackFrame frame : (Iterable<StackWalker.StackFrame>) frames::iterator) {
                String file = Sources.fileOf(frame.getClassName());
                if (file != null && frame.getLineNumber() > 0 && !above.endsWith(".MockMethodAdvice")) {
                    return new Site(file, frame.getLineNumber());
                }
                above = frame.getClassName();
            }
            return null;
        });
    }
}
