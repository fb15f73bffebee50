package unmoved.probe;

import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import unmoved.probe.ClassFile.Method;

/** The hook of a stubbed or watched method. */
final class Collaborators extends Hook {
    private static final Map<String, Integer> CALLS = new ConcurrentHashMap<>();
    private static List<?> planned = List.of();

    private final String target;
    private final String stub;
    /** For an inherited method, the class that was named. Calls on its siblings are left alone. */
    private final String receiver;
    private final Method method;
    /** The method that holds the body which this hook wraps. */
    private final String moved;
    /** For each watched call in progress on a thread, whether it is reported. */
    private final ThreadLocal<Deque<Boolean>> open = ThreadLocal.withInitial(ArrayDeque::new);

    private Collaborators(Map<?, ?> entry, Method method, String moved) {
        String key = (String) entry.get("key");
        target = key.substring(key.lastIndexOf(':') + 1);
        stub = (String) entry.get("stub");
        receiver = Modifier.isStatic(method.access()) ? null : (String) entry.get("receiver");
        this.method = method;
        this.moved = moved;
    }

    /** They were looked up in the source, so one that this run never loads counts as attached too. */
    static void announce() {
        // The scenario's own setup runs before there is a plan.
        if (!new File(Request.PLAN).exists()) {
            return;
        }
        Map<?, ?> plan = Request.read(Request.PLAN);
        if (plan.get("error") instanceof String cause) {
            throw Driver.refuse(cause);
        }
        planned = (List<?>) plan.get("collaborators");
        for (Object entry : planned) {
            Channel.send("attached", ((Map<?, ?>) entry).get("key"));
        }
    }

    static void forget() {
        CALLS.clear();
    }

    static List<Hook> hooks(String type, Method method) {
        List<Hook> hooks = new ArrayList<>();
        for (Object item : planned) {
            Map<?, ?> entry = (Map<?, ?>) item;
            if (entry.get("type").equals(type.replace('/', '.')) && entry.get("method").equals(method.name())) {
                hooks.add(new Collaborators(entry, method, Rewriter.movedName(method, hooks.size())));
            }
        }
        return hooks;
    }

    private boolean isMeant(Class<?> type) {
        return type != null && (type.getName().equals(receiver) || isMeant(type.getSuperclass())
                || Arrays.stream(type.getInterfaces()).anyMatch(this::isMeant));
    }

    private boolean reportCall(Object[] arguments) {
        boolean meant = receiver == null || isMeant(arguments[0].getClass());
        if (meant) {
            int first = Modifier.isStatic(method.access()) ? 0 : 1;
            Channel.event("call", target, Values.arguments(arguments, first), Site.current());
        }
        return meant;
    }

    @Override
    boolean replaces() {
        return stub != null;
    }

    @Override
    Object instead(Object[] arguments) throws Throwable {
        Class<?> owner = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE).walk(frames -> frames
                .map(StackWalker.StackFrame::getDeclaringClass).filter(type -> !Reflect.isJdk(type)).findFirst())
                .orElseThrow();
        MethodType type = MethodType.fromMethodDescriptorString(method.descriptor(), owner.getClassLoader());
        if (!reportCall(arguments)) {
            return MethodHandles.privateLookupIn(owner, MethodHandles.lookup()).findSpecial(owner, moved, type, owner)
                    .invokeWithArguments(arguments);
        }
        Object reply;
        try {
            reply = Reflect.opened(expression(owner).getDeclaredMethod(Snippet.STUB_METHOD)).invoke(null);
        } catch (InvocationTargetException wrapper) {
            throw Driver.refuse("the stub for " + target + " fails: " + wrapper.getCause());
        }
        return Reply.give(target, reply, CALLS.merge(target, 1, Integer::sum) - 1, type.returnType());
    }

    /** A command's class path lacks the compiled expression, so it is put beside the class that needs it. */
    private Class<?> expression(Class<?> owner) throws ReflectiveOperationException, IOException {
        synchronized (Collaborators.class) {
            try {
                return Class.forName(stub, false, owner.getClassLoader());
            } catch (ClassNotFoundException absent) {
                File main = new File(Request.CLASSES + stub.replace('.', '/'));
                File[] files = main.getParentFile().listFiles((folder, name) -> name.startsWith(main.getName()));
                Arrays.sort(files);
                for (File file : files) {
                    MethodHandles.privateLookupIn(owner, MethodHandles.lookup())
                            .defineClass(Files.readAllBytes(file.toPath()));
                }
                return Class.forName(stub, false, owner.getClassLoader());
            }
        }
    }

    @Override
    void before(Object[] arguments) {
        open.get().push(reportCall(arguments));
    }

    @Override
    void after(Object result, Object[] arguments) {
        if (open.get().pop()) {
            Channel.event("return", target, Json.object("value", Values.copy(result)), Site.current());
        }
    }

    @Override
    void failed(Throwable error) {
        if (open.get().pop()) {
            Channel.event("raise", target, Values.error(error), Site.current());
        }
    }
}
