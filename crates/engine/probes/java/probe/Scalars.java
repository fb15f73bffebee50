package unmoved.probe;

import java.io.File;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.Date;
import java.util.HexFormat;
import java.util.Set;
import java.util.TimeZone;

/** The forms of values that have no parts. */
final class Scalars {
    private static final long LARGEST_EXACT = 1L << 53;
    /** Classes of the JDK whose text says all that there is to say. */
    private static final Set<String> BY_TEXT = Set.of("Character", "StringBuilder", "StringBuffer", "StringWriter",
            "StringJoiner", "CharArrayWriter", "UUID", "URI", "URL", "Locale", "Currency", "Pattern", "BitSet",
            "MathContext", "AtomicInteger", "AtomicLong", "AtomicBoolean", "AtomicIntegerArray", "AtomicLongArray",
            "LongAdder", "DoubleAdder", "OptionalInt", "OptionalLong", "OptionalDouble", "FileTime", "Timestamp");

    private Scalars() {}

    static Object tagged(String type, Object text) {
        return Json.object("$", type, "value", text.toString());
    }

    /** Null if the value is no scalar. */
    static Object copy(Object value) {
        if (value instanceof Enum<?> member) {
            return tagged(member.getDeclaringClass().getSimpleName(), member.name());
        }
        Class<?> type = value.getClass();
        if (!Reflect.isJdk(type)) {
            return null;
        } else if (value instanceof String text) {
            return isUnicode(text) ? text : Json.object("$", "String", "hex", hex(text));
        } else if (value instanceof Boolean) {
            return value;
        } else if (value instanceof Integer || value instanceof Long || value instanceof Short
                || value instanceof Byte) {
            long number = ((Number) value).longValue();
            return -LARGEST_EXACT <= number && number <= LARGEST_EXACT ? (Object) number : tagged("long", value);
        } else if (value instanceof Double || value instanceof Float) {
            Double number = ((Number) value).doubleValue();
            return Double.isFinite(number) && !number.equals(-0.0) ? value : tagged("double", number);
        } else if (value instanceof byte[] bytes) {
            return Json.object("$", "byte[]", "hex", HexFormat.of().formatHex(bytes));
        } else if (value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.limit()];
            buffer.get(0, bytes);
            return Json.object("$", "ByteBuffer", "hex", HexFormat.of().formatHex(bytes), "position",
                    buffer.position());
        } else if (value instanceof BigDecimal || value instanceof BigInteger || BY_TEXT.contains(type.getSimpleName())
                || type.getPackageName().equals("java.time") && !(value instanceof ZoneId)) {
            return tagged(type.getSimpleName(), value);
        } else if (value instanceof Date date) {
            return tagged("Date", Instant.ofEpochMilli(date.getTime()));
        } else if (value instanceof Calendar calendar) {
            Calendar copy = (Calendar) calendar.clone();
            return tagged("Calendar", copy.toInstant() + " " + copy.getTimeZone().getID());
        } else if (value instanceof Path || value instanceof File) {
            return tagged(value instanceof Path ? "Path" : "File", value);
        } else if (value instanceof ZoneId || value instanceof Charset) {
            return tagged(value instanceof ZoneId ? "ZoneId" : "Charset", value);
        } else if (value instanceof TimeZone zone) {
            return tagged("TimeZone", zone.getID());
        }
        return value instanceof Class<?> named ? tagged("Class", named.getSimpleName()) : null;
    }

    static boolean isUnicode(String text) {
        return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).equals(text);
    }

    private static String hex(String text) {
        StringBuilder hex = new StringBuilder();
        for (char unit : text.toCharArray()) {
            hex.append(HexFormat.of().toHexDigits(unit));
        }
        return hex.toString();
    }
}
