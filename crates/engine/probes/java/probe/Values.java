package unmoved.probe;

import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.BaseStream;

/** Copies a value into JSON without running any of the program's code. */
final class Values {
    /** A value takes up to three levels of JSON. */
    private static final int DEEPEST_PLAIN = 30;
    private static final int DEEPEST = 1000;
    private static final int MOST_PARTS = 1_000_000;
    /** Their objects are machinery, full of counters and caches. */
    private static final List<String> MACHINERY = List.of("org.slf4j.", "ch.qos.logback.", "org.apache.logging.",
            "org.apache.log4j.", "org.apache.commons.logging.", "org.sqlite.", "org.mockito.", "org.junit.");
    private static final Set<String> UNORDERED_MAPS = Set.of("HashMap", "ConcurrentHashMap", "Hashtable",
            "IdentityHashMap", "WeakHashMap", "MapN");

    private final List<Object> enclosing = new ArrayList<>();
    private int parts;

    private Values() {}

    static Object copy(Object value) {
        return new Values().of(value);
    }

    /** The payload of a call. */
    static Object arguments(Object[] arguments, int from) {
        List<Object> copies = new ArrayList<>();
        for (int i = from; i < arguments.length; i++) {
            copies.add(copy(arguments[i]));
        }
        return Json.object("args", copies);
    }

    /** The payload of a raise. */
    static Map<String, Object> error(Throwable error) {
        Values values = new Values();
        values.enclosing.add(error);
        return values.describe(error);
    }

    private Map<String, Object> describe(Throwable error) {
        Map<String, Object> payload = Json.object("type", name(error.getClass()));
        Object message = Reflect.isJdk(error.getClass()) && !(error instanceof NullPointerException)
                ? error.getMessage() : Reflect.field(error, "detailMessage");
        if (message != null && !isWordedByTheJvm(error, message.toString())) {
            payload.put("message", of(message));
        }
        Map<String, Object> fields = fields(error);
        if (Reflect.field(error, "cause") instanceof Throwable cause && cause != error) {
            fields.put("cause", of(cause));
        }
        payload.put("fields", fields);
        return payload;
    }

    /** Such words tell how the code is written, as between an array and a list, and not what went wrong. */
    private static boolean isWordedByTheJvm(Throwable error, String message) {
        return error instanceof ClassCastException && message.contains(" cannot be cast to ")
                || error instanceof IndexOutOfBoundsException && message.contains("out of bounds for length");
    }

    private Object of(Object value) {
        Object scalar = value == null ? null : Scalars.copy(value);
        if (value == null || scalar != null) {
            return scalar;
        }
        int depth = enclosing.size();
        for (int i = depth - 1; i >= 0; i--) {
            if (enclosing.get(i) == value) {
                return Json.object("$", "cycle", "up", depth - i);
            }
        }
        if (depth == DEEPEST || ++parts > MOST_PARTS) {
            if (depth == DEEPEST || parts == MOST_PARTS + 1) {
                Channel.send("note", "a Java value is too large or too deep to copy whole");
            }
            return opaque(value);
        }
        enclosing.add(value);
        try {
            Object copy = composite(value);
            return depth == DEEPEST_PLAIN ? Json.object("$", "deep", "json", Json.write(copy)) : copy;
        } catch (ConcurrentModificationException | LinkageError unreadable) {
            // A stale view of a list, or a field whose class is missing.
            return opaque(value);
        } finally {
            enclosing.remove(depth);
        }
    }

    private Object composite(Object value) {
        Class<?> type = value.getClass();
        String standIn = Spy.nameOf(value);
        if (standIn != null) {
            return Scalars.tagged("spy", standIn);
        } else if (type.getName().contains("$MockitoMock$")) {
            return Scalars.tagged("mock", name(type));
        } else if (type.isHidden() || isLikeALambda(type)) {
            return Scalars.tagged("function", "lambda");
        } else if (Proxy.isProxyClass(type) || MACHINERY.stream().anyMatch(type.getName()::startsWith)) {
            return opaque(value);
        } else if (type.isArray()) {
            List<Object> items = new ArrayList<>();
            for (int i = 0; i < Array.getLength(value); i++) {
                items.add(of(Array.get(value, i)));
            }
            return Json.object("$", "array", "items", items);
        } else if (value instanceof Throwable error) {
            Map<String, Object> fields = describe(error);
            return Json.object("$", fields.remove("type"), "fields", fields);
        } else if (Reflect.isJdk(type) || type.getName().matches("com\\.google\\.common\\.collect\\.\\w*Immutable.*")
                && (value instanceof Collection || value instanceof Map)) {
            return standard(value);
        }
        Map<String, Object> fields = fields(value);
        Object inherited = inheritedContent(value);
        if (inherited != null) {
            fields.put("(content)", inherited);
        }
        return Json.object("$", name(type), "fields", fields);
    }

    private static boolean isLikeALambda(Class<?> type) {
        return type.isAnonymousClass() && type.getSuperclass() == Object.class && type.getInterfaces().length == 1
                && Arrays.stream(type.getDeclaredFields()).allMatch(Field::isSynthetic)
                && !Iterator.class.isAssignableFrom(type);
    }

    private Object standard(Object value) {
        if (value instanceof Collection || value instanceof Map) {
            // A wrapper would run the code of the collection inside it.
            Object inner = !value.getClass().getName().startsWith("java.util.Collections$") ? null
                    : Reflect.field(value, value instanceof Map ? "m" : "c");
            if (inner instanceof Map == value instanceof Map && inner != null) {
                enclosing.set(enclosing.size() - 1, inner);
                return composite(inner);
            }
            return value instanceof Map<?, ?> map ? map(map.entrySet(), value.getClass())
                    : collection(((Collection<?>) value).iterator(), value);
        } else if (value instanceof Optional<?> optional) {
            return holder("Optional", optional.orElse(null));
        } else if (value instanceof AtomicReference<?> reference) {
            return holder("AtomicReference", reference.get());
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return Json.object("$", "Entry", "fields",
                    Json.object("key", of(entry.getKey()), "value", of(entry.getValue())));
        } else if (value instanceof ByteArrayOutputStream stream) {
            return holder("ByteArrayOutputStream", stream.toByteArray());
        } else if (value instanceof CompletableFuture<?> future && future.isDone()
                && !future.isCompletedExceptionally()) {
            return holder("CompletableFuture", future.join());
        }
        return value.getClass().getSimpleName().endsWith("SummaryStatistics")
                ? Scalars.tagged("statistics", value) : opaque(value);
    }

    private Object holder(String type, Object content) {
        return Json.object("$", type, "fields", Json.object("value", of(content)));
    }

    /** The elements of a class that extends one of the JDK's collections, read past any overriding method. */
    private Object inheritedContent(Object value) {
        Class<?> child = value.getClass();
        while (!Reflect.isJdk(child.getSuperclass())) {
            child = child.getSuperclass();
        }
        Class<?> parent = child.getSuperclass();
        boolean isMap = Map.class.isAssignableFrom(parent);
        if (Modifier.isAbstract(parent.getModifiers()) || !isMap && !Collection.class.isAssignableFrom(parent)) {
            return null;
        }
        Object content;
        try {
            Reflect.open(child);
            content = MethodHandles.privateLookupIn(child, MethodHandles.lookup()).findSpecial(parent,
                    isMap ? "entrySet" : "iterator", MethodType.methodType(isMap ? Set.class : Iterator.class), child)
                    .invoke(value);
        } catch (Throwable error) {
            throw new IllegalStateException(error);
        }
        return isMap ? map((Set<?>) content, parent) : collection((Iterator<?>) content, value);
    }

    private Object collection(Iterator<?> iterator, Object collection) {
        List<Object> items = new ArrayList<>();
        while (iterator.hasNext()) {
            items.add(of(iterator.next()));
        }
        if (collection instanceof SortedSet) {
            return Json.object("$", "SortedSet", "items", items);
        } else if (collection instanceof Set) {
            return Json.object("$", "Set", "members", items);
        }
        return items;
    }

    private Object map(Set<?> entrySet, Class<?> type) {
        List<List<Object>> entries = new ArrayList<>();
        Map<String, Object> plain = new LinkedHashMap<>();
        for (Object item : entrySet) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) item;
            entries.add(Arrays.asList(of(entry.getKey()), of(entry.getValue())));
        }
        if (SortedMap.class.isAssignableFrom(type)) {
            return Json.object("$", "SortedMap", "items", entries);
        }
        // Their order can follow from addresses, or from a salt that each JVM picks.
        if (UNORDERED_MAPS.contains(type.getSimpleName())) {
            entries.sort(Comparator.comparing(entry -> Json.write(entry.get(0))));
        }
        for (List<Object> entry : entries) {
            if (!(entry.get(0) instanceof String key) || key.equals("$") || plain.containsKey(key)) {
                return Json.object("$", "Map", "entries", entries);
            }
            plain.put(key, entry.get(1));
        }
        return plain;
    }

    /** By name, so that moving a field's declaration changes nothing. */
    private Map<String, Object> fields(Object value) {
        Map<String, Object> fields = new TreeMap<>();
        for (Class<?> type = value.getClass(); !Reflect.isJdk(type); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    String name = field.getName();
                    while (fields.containsKey(name) || name.equals("$")) {
                        name = "super." + name;
                    }
                    fields.put(name, of(Reflect.read(field, value)));
                }
            }
        }
        return fields;
    }

    private static Object opaque(Object value) {
        return Json.object("$", value instanceof Iterator ? "Iterator"
                : value instanceof BaseStream ? "Stream" : name(value.getClass()));
    }

    /** A class that the compiler or a library named goes by what it extends. */
    static String name(Class<?> type) {
        if (type.isAnonymousClass() || Proxy.isProxyClass(type) || type.getName().contains("$MockitoMock$")) {
            boolean plain = type.getSuperclass() == Object.class || type.getSuperclass() == Proxy.class;
            return name(plain && type.getInterfaces().length > 0 ? type.getInterfaces()[0] : type.getSuperclass());
        }
        return type.getSimpleName();
    }
}
