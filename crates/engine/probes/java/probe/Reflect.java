package unmoved.probe;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;

/** Reaches private members, and libraries that the probe is not compiled against. */
final class Reflect {
    private Reflect() {}

    /** The probe has a module to itself, so what is opened to it stays closed to the program. */
    static void open(Class<?> type) {
        Module probe = Reflect.class.getModule();
        if (!type.getModule().isOpen(type.getPackageName(), probe)) {
            Agent.instrumentation.redefineModule(type.getModule(), Set.of(), Map.of(),
                    Map.of(type.getPackageName(), Set.of(probe)), Set.of(), Map.of());
        }
    }

    static <T extends AccessibleObject & Member> T opened(T member) {
        open(member.getDeclaringClass());
        member.setAccessible(true);
        return member;
    }

    static Object read(Field field, Object holder) {
        try {
            return opened(field).get(holder);
        } catch (IllegalAccessException error) {
            throw new IllegalStateException(error);
        }
    }

    /** Null if there is no such field. */
    static Object field(Object holder, String name) {
        for (Class<?> type = holder.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    return read(field, holder);
                }
            }
        }
        return null;
    }

    /** Calls each of these methods on the result of the one before. */
    static Object call(Object receiver, String... methods) throws ReflectiveOperationException {
        Object result = receiver;
        for (String name : methods) {
            Method method = result.getClass().getMethod(name);
            result = opened(method).invoke(result);
        }
        return result;
    }

    /** Calls a method of the JDK's internal Unsafe. */
    static Object unsafe(String method, Class<?>[] types, Object... arguments) throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
        return opened(unsafe.getMethod(method, types))
                .invoke(opened(unsafe.getMethod("getUnsafe")).invoke(null), arguments);
    }

    static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }
}
