package unmoved.probe;

import java.util.Arrays;
import java.util.Map;

/** In scope in every case and stub. */
public final class Helpers {
    private Helpers() {}

    public static <T> T spy(String name, Class<T> type) {
        return spy(name, type, Map.of());
    }

    public static <T> T spy(String name, Class<T> type, Map<String, ?> replies) {
        return type.cast(Spy.create(name, type, replies));
    }

    public static Object raises(Throwable error) {
        return new Reply.Raises(error);
    }

    public static Object series(Object first, Object... rest) {
        Object[] all = new Object[rest == null ? 2 : rest.length + 1];
        Arrays.setAll(all, i -> i == 0 ? first : rest == null ? null : rest[i - 1]);
        return new Reply.Series(all);
    }
}
