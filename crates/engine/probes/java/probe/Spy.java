package unmoved.probe;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A stand-in for an interface or a class: an instance of a generated subclass, made without any constructor. */
final class Spy {
    static final String SUFFIX = "$Spy$";
    private static final Set<String> OBJECTS_OWN =
            Set.of("equals(Ljava/lang/Object;)Z", "hashCode()I", "toString()Ljava/lang/String;");
    private static final Map<Object, Spy> ALL = Collections.synchronizedMap(new IdentityHashMap<>());
    private static final Map<Class<?>, Class<?>> SUBCLASSES = new HashMap<>();

    private final String name;
    private final Map<String, Object> replies;
    private final Map<String, Integer> calls = new HashMap<>();

    private Spy(String name, Map<String, ?> replies) {
        this.name = name;
        this.replies = new HashMap<>(replies);
    }

    static synchronized Object create(String name, Class<?> type, Map<String, ?> replies) {
        if (Modifier.isFinal(type.getModifiers()) || type.isSealed()) {
            throw Driver.refuse("spy \"" + name + "\" cannot stand in for " + type.getSimpleName()
                    + ", which is final or sealed; use `stub` on its methods");
        }
        try {
            if (!SUBCLASSES.containsKey(type)) {
                SUBCLASSES.put(type, subclass(type));
            }
            Object instance = Reflect.unsafe("allocateInstance", new Class<?>[] {Class.class}, SUBCLASSES.get(type));
            ALL.put(instance, new Spy(name, replies));
            return instance;
        } catch (ReflectiveOperationException | LinkageError error) {
            throw Driver.refuse("spy \"" + name + "\" cannot stand in for " + type.getSimpleName() + ": " + error);
        }
    }

    /** Null if the value is no spy. */
    static String nameOf(Object value) {
        return value.getClass().getName().endsWith(SUFFIX) ? ALL.get(value).name : null;
    }

    private static Class<?> subclass(Class<?> type) throws IllegalAccessException {
        String parent = type.getName().replace('.', '/');
        String name = (Reflect.isJdk(type) ? type.getSimpleName() : parent) + SUFFIX;
        ClassFile file = ClassFile.extending(name, parent, type.isInterface());
        List<Method> inherited = new ArrayList<>();
        for (Class<?> above = type; above != null && above != Object.class; above = above.getSuperclass()) {
            inherited.addAll(List.of(above.getDeclaredMethods()));
        }
        inherited.addAll(List.of(type.getMethods()));
        inherited.addAll(List.of(Object.class.getMethods()));
        Map<String, Method> nearest = new TreeMap<>();
        inherited.forEach(method -> nearest.putIfAbsent(method.getName() + descriptor(method), method));
        nearest.forEach((signature, method) -> {
            boolean fixed = (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE | Modifier.FINAL)) != 0;
            // The JDK's default methods, such as andThen, are built on the abstract ones.
            boolean derived = method.isBridge() || method.isDefault() && Reflect.isJdk(method.getDeclaringClass());
            if (!fixed && !derived && !signature.equals("finalize()V")) {
                Hook hook = new Answer(method, OBJECTS_OWN.contains(signature));
                file.addMethod(Modifier.PUBLIC, method.getName(), descriptor(method),
                        new Assembler(file, true, descriptor(method), hook).instead());
            }
        });
        byte[] bytes = file.toBytes();
        if (!Reflect.isJdk(type)) {
            return MethodHandles.privateLookupIn(type, MethodHandles.lookup()).defineClass(bytes);
        }
        return new ClassLoader() {
            Class<?> define() {
                return defineClass(null, bytes, 0, bytes.length);
            }
        }.define();
    }

    private static String descriptor(Method method) {
        return MethodType.methodType(method.getReturnType(), method.getParameterTypes()).toMethodDescriptorString();
    }

    private synchronized int count(String key) {
        return calls.merge(key, 1, Integer::sum) - 1;
    }

    private static final class Answer extends Hook {
        private final Method method;
        private final boolean isObjectsOwn;

        Answer(Method method, boolean isObjectsOwn) {
            this.method = method;
            this.isObjectsOwn = isObjectsOwn;
        }

        @Override
        Object instead(Object[] arguments) throws Throwable {
            Spy spy = ALL.get(arguments[0]);
            String key = method.getName();
            if (isObjectsOwn && !spy.replies.containsKey(key)) {
                return key.equals("equals") ? (Object) (arguments[0] == arguments[1])
                        : key.equals("hashCode") ? (Object) spy.name.hashCode() : spy.name;
            }
            boolean itself = !spy.replies.containsKey(key) && spy.replies.containsKey("()");
            String target = itself ? spy.name : spy.name + "." + key;
            Channel.event("call", target, Values.arguments(arguments, 1), Site.current());
            Object reply = spy.replies.getOrDefault(itself ? "()" : key, Reply.NONE);
            return Reply.give(target, reply, spy.count(target), method.getReturnType());
        }
    }
}
