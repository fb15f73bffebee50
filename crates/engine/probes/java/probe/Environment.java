package unmoved.probe;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/** What {@code System.getenv()} gives the project's code: the same map, which reports each name looked up. */
final class Environment extends AbstractMap<String, String> {
    /** The JDK's own wrapper, whose field {@code m} some tests reach for to set a variable. */
    private static final Map<String, String> WATCHED = Collections.unmodifiableMap(new Environment());

    static Map<String, String> watched() {
        return WATCHED;
    }

    @Override
    public String get(Object name) {
        Reads.variable(name, null);
        return System.getenv().get(name);
    }

    @Override
    public boolean containsKey(Object name) {
        return get(name) != null;
    }

    @Override
    public String put(String name, String value) {
        return writable().put(name, value);
    }

    @Override
    public String remove(Object name) {
        return writable().remove(name);
    }

    @Override
    public void clear() {
        writable().clear();
    }

    @Override
    public Set<Entry<String, String>> entrySet() {
        return System.getenv().entrySet();
    }

    @SuppressWarnings("unchecked")
    private static Map<String, String> writable() {
        return (Map<String, String>) Reflect.field(System.getenv(), "m");
    }
}
