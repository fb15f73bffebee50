package unmoved.probe;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The hook around a case's last call: keeps its result, and finds what it left changed. */
final class State extends Hook {
    private record Held(String name, Object value, Object before) {}

    /** Each static field of the project's initialized classes, with its value before the call. */
    private static final Map<Field, Object> STATICS = new LinkedHashMap<>();
    private static final List<Held> HELD = new ArrayList<>();
    private static Object result;

    private final boolean hasReceiver;

    State(boolean hasReceiver) {
        this.hasReceiver = hasReceiver;
    }

    static synchronized void forget() {
        STATICS.clear();
        HELD.clear();
        result = null;
    }

    static void initialized(Class<?> type) {
        try {
            for (Field field : type.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && !field.isEnumConstant()) {
                    Object first = Values.copy(Reflect.read(field, null));
                    synchronized (State.class) {
                        STATICS.put(field, first);
                    }
                }
            }
        } catch (NoClassDefFoundError missing) {
            Channel.send("note", "the static fields of " + type.getName() + " are not seen: " + missing);
        }
    }

    private static synchronized Map<Field, Object> statics() {
        return new LinkedHashMap<>(STATICS);
    }

    @Override
    void before(Object[] arguments) {
        statics().keySet().stream().map(Field::getDeclaringClass).distinct().forEach(State::initialized);
        for (int i = 0; i < arguments.length; i++) {
            int position = hasReceiver ? i : i + 1;
            String name = position == 0 ? "receiver" : "argument " + position;
            HELD.add(new Held(name, arguments[i], Values.copy(arguments[i])));
        }
    }

    @Override
    void after(Object returned, Object[] arguments) {
        result = returned;
    }

    static Object result() {
        return result;
    }

    static void reportChanges() {
        List<Held> statics = new ArrayList<>();
        statics().forEach((field, before) -> statics.add(new Held(field.getName(), Reflect.read(field, null), before)));
        statics.sort(Comparator.comparing(Held::name));
        statics.addAll(0, HELD);
        for (Held held : statics) {
            Object after = Values.copy(held.value());
            if (!Json.write(after).equals(Json.write(held.before()))) {
                Channel.event("state", held.name(), Json.object("value", after), null);
            }
        }
    }
}
