package unmoved.probe;

import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Fits what a spy or stub was told to answer to what the method returns. */
final class Reply {
    /** No reply was given. */
    static final Object NONE = new Object();

    record Raises(Throwable error) {}

    record Series(Object[] replies) {}

    private Reply() {}

    static Object give(String target, Object given, int callsBefore, Class<?> type) throws Throwable {
        Object reply = given instanceof Series series
                ? series.replies()[Math.min(callsBefore, series.replies().length - 1)] : given;
        boolean isFuture = type != Object.class && type.isAssignableFrom(CompletableFuture.class);
        if (reply instanceof Raises raises) {
            if (isFuture) {
                return CompletableFuture.failedFuture(raises.error());
            }
            throw raises.error();
        }
        Class<?> boxed = MethodType.methodType(type).wrap().returnType();
        if (type == void.class || reply == null && !type.isPrimitive()) {
            return null;
        } else if (reply != NONE && boxed.isInstance(reply)) {
            return reply;
        } else if (isFuture) {
            return CompletableFuture.completedFuture(reply == NONE ? null : reply);
        } else if (reply == NONE) {
            return zero(type);
        } else if (type == Optional.class) {
            return Optional.of(reply);
        } else if (reply instanceof Integer || reply instanceof Long || reply instanceof Float) {
            Number number = (Number) reply;
            for (Number widened : List.<Number>of(number.longValue(), number.doubleValue(), number.floatValue(),
                    number.intValue(), number.shortValue(), number.byteValue())) {
                if (boxed.isInstance(widened) && widened.doubleValue() == number.doubleValue()) {
                    return widened;
                }
            }
        }
        throw Driver.refuse("the reply for " + target + " is " + (reply == null ? "null" : "of type "
                + Values.name(reply.getClass())) + ", but the method returns " + type.getSimpleName());
    }

    private static Object zero(Class<?> type) {
        if (type.isPrimitive()) {
            return Array.get(Array.newInstance(type, 1), 0);
        }
        if (type.isArray()) {
            return Array.newInstance(type.getComponentType(), 0);
        }
        boolean isContainer = type.getPackageName().startsWith("java.util") || type == Iterable.class;
        return Stream.of(new ArrayList<>(), new HashSet<>(), new HashMap<>(), Optional.empty(), OptionalInt.empty(),
                OptionalLong.empty(), OptionalDouble.empty(), Stream.empty(), List.of().iterator())
                .filter(empty -> isContainer && type.isInstance(empty)).findFirst().orElse(null);
    }
}
