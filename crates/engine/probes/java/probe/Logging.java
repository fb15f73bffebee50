package unmoved.probe;

import java.io.IOException;
import java.text.MessageFormat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import unmoved.probe.ClassFile.Reference;

/** In a case a logger's record is the event, and not the line it prints, which names the time and the method. */
abstract class Logging extends Hook {
    private static final Set<String> FACADES = Set.of("org/slf4j/Logger", "org/apache/logging/log4j/Logger",
            "org/apache/log4j/Logger", "org/apache/log4j/Category", "org/apache/commons/logging/Log");
    private static final Set<String> LEVELS = Set.of("trace", "debug", "info", "warn", "error", "fatal");
    /** For each call in progress on this thread, whether it began in a case. */
    private static final ThreadLocal<List<Boolean>> OPEN = new ThreadLocal<>();
    private static volatile boolean jdkLoggerIsLoaded;

    static Hook records() {
        jdkLoggerIsLoaded = true;
        return new Records();
    }

    static Hook atCall(Reference called, Site site) {
        return FACADES.contains(called.owner()) && LEVELS.contains(called.name()) ? new Facade(called, site) : null;
    }

    /** The JDK's loggers outlive a class loader. */
    static void reset() throws IOException {
        if (jdkLoggerIsLoaded) {
            LogManager.getLogManager().readConfiguration();
        }
    }

    abstract Site site();

    abstract void report(Object[] arguments, Site site) throws ReflectiveOperationException;

    @Override
    void before(Object[] arguments) throws ReflectiveOperationException {
        if (OPEN.get() == null) {
            OPEN.set(new ArrayList<>());
        }
        boolean inCase = Channel.inCase();
        OPEN.get().add(inCase);
        if (!inCase) {
            Effects.announce(site());
            return;
        }
        boolean outermost = !Explained.isActive();
        Explained.begin();
        if (outermost) {
            report(arguments, site());
        }
    }

    @Override
    void ended() {
        if (OPEN.get().remove(OPEN.get().size() - 1)) {
            Explained.end();
        } else {
            Effects.announce(null);
        }
    }

    private static void send(String level, String message, Throwable error, Site site) {
        Map<String, Object> payload = Json.object("level", level, "message", Values.copy(message));
        if (error != null) {
            payload.put("error", Values.error(error));
        }
        Channel.event("log", "logger", payload, site);
    }

    /** A value's text where the JDK words it, and its copy where the program's {@code toString} would. */
    private static String text(Object value) {
        if (value instanceof Enum<?> member) {
            return member.name();
        }
        boolean isPlain = value == null || Scalars.copy(value) != null && !(value instanceof byte[]);
        return isPlain ? String.valueOf(value) : Json.write(Values.copy(value));
    }

    private static final class Records extends Logging {
        @Override
        Site site() {
            return Site.current();
        }

        @Override
        void report(Object[] arguments, Site site) {
            LogRecord record = (LogRecord) arguments[1];
            if (!((Logger) arguments[0]).isLoggable(record.getLevel())) {
                return;
            }
            String message = record.getMessage();
            if (message != null && record.getParameters() != null && record.getParameters().length > 0) {
                Object[] parts = Arrays.stream(record.getParameters())
                        .map(part -> part instanceof Number && Reflect.isJdk(part.getClass()) ? part : text(part))
                        .toArray();
                try {
                    message = MessageFormat.format(message, parts);
                } catch (IllegalArgumentException notAPattern) {
                    message += " " + Arrays.toString(parts);
                }
            }
            send(record.getLevel().getName(), message, record.getThrown(), site);
        }
    }

    private static final class Facade extends Logging {
        private final Reference called;
        private final Site site;

        Facade(Reference called, Site site) {
            this.called = called;
            this.site = site;
        }

        @Override
        Site site() {
            return site;
        }

        @Override
        void report(Object[] arguments, Site site) throws ReflectiveOperationException {
            Object logger = arguments[0];
            String level = called.name();
            // A spy or a mock reports the call itself.
            if (logger == null || Spy.nameOf(logger) != null || logger.getClass().getName().contains("$MockitoMock$")
                    || level.equals("debug") && Reflect.call(logger, "isDebugEnabled").equals(false)
                    || level.equals("trace") && Reflect.call(logger, "isTraceEnabled").equals(false)) {
                return;
            }
            int first = called.descriptor().matches("\\(L[\\w/]+/Marker;.*") ? 2 : 1;
            List<Object> parts = new ArrayList<>(Arrays.asList(arguments).subList(first, arguments.length));
            if (called.descriptor().contains("[") && parts.remove(parts.size() - 1) instanceof Object[] rest) {
                parts.addAll(Arrays.asList(rest));
            }
            boolean endsInError = parts.size() > 1 && parts.get(parts.size() - 1) instanceof Throwable;
            Throwable error = endsInError ? (Throwable) parts.remove(parts.size() - 1) : null;
            Object pattern = parts.remove(0);
            String[] pieces = text(pattern).split("\\{}", parts.size() + 1);
            StringBuilder message = new StringBuilder(pieces[0]);
            for (int i = 0; i < parts.size(); i++) {
                message.append(i + 1 < pieces.length ? text(parts.get(i)) + pieces[i + 1] : " " + text(parts.get(i)));
            }
            send(level.toUpperCase(Locale.ROOT), message.toString(), error, site);
        }
    }
}
