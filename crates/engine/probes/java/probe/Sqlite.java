package unmoved.probe;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Reports statements from inside the sqlite-jdbc driver, so that they are seen through any pool or mapper. */
final class Sqlite extends Explained {
    /** Calls into the driver in progress on this thread. The inner ones are the driver's own. */
    private static final ThreadLocal<Integer> DEPTH = ThreadLocal.withInitial(() -> 0);

    private enum Kind { TEXT, PREPARED, BATCH, TRANSACTION }

    private final Kind kind;
    private final String method;

    private Sqlite(Kind kind, String method) {
        this.kind = kind;
        this.method = method;
    }

    static Hook hook(String type, String method, String descriptor) {
        boolean executes = method.startsWith("execute");
        if (type.equals("util/OSInfo") && method.equals("isAndroidTermux")) {
            // It would start `uname` to find out.
            return new Constant(false);
        } else if (type.equals("SQLiteConnection") && List.of("commit", "rollback", "setAutoCommit").contains(method)
                && !descriptor.contains("Savepoint")) {
            return new Sqlite(Kind.TRANSACTION, method);
        } else if (type.endsWith("PreparedStatement") && executes && descriptor.startsWith("()")) {
            return new Sqlite(method.endsWith("Batch") ? Kind.BATCH : Kind.PREPARED, method);
        } else if (type.endsWith("Statement") && executes) {
            return new Sqlite(descriptor.startsWith("(Ljava/lang/String;") ? Kind.TEXT : Kind.BATCH, method);
        }
        boolean touchesFiles = switch (type) {
            case "SQLiteJDBCLoader" -> method.equals("initialize");
            case "JDBC" -> method.equals("createConnection");
            case "SQLiteConnection", "core/CoreResultSet", "jdbc3/JDBC3Statement" -> method.equals("close");
            default -> false;
        };
        return touchesFiles ? new Quiet() : null;
    }

    @Override
    void before(Object[] arguments) throws ReflectiveOperationException {
        begin();
        Object receiver = arguments[0];
        if (!enter()) {
            return;
        }
        Object connection = kind == Kind.TRANSACTION ? receiver : Reflect.field(receiver, "conn");
        Object[] batch = (Object[]) Reflect.field(receiver, "batch");
        if (kind == Kind.TRANSACTION) {
            boolean automatic = (Boolean) Reflect.call(connection, "getAutoCommit");
            if (!method.equals("setAutoCommit")) {
                report(connection, method.toUpperCase(Locale.ROOT), null, 0, 0);
            } else if (!arguments[1].equals(automatic)) {
                report(connection, automatic ? "BEGIN" : "COMMIT", null, 0, 0);
            }
        } else if (kind == Kind.TEXT) {
            report(connection, arguments[1], null, 0, 0);
        } else if (Reflect.field(receiver, "paramCount") instanceof Integer width) {
            int rows = kind == Kind.BATCH ? (Integer) Reflect.field(receiver, "batchQueryCount") : 1;
            for (int row = 0; row < rows; row++) {
                report(connection, Reflect.field(receiver, "sql"), batch, row * width, width);
            }
        } else {
            for (int i = 0; i < (Integer) Reflect.field(receiver, "batchPos"); i++) {
                report(connection, batch[i], null, 0, 0);
            }
        }
    }

    @Override
    void ended() {
        leave();
        end();
    }

    private static void report(Object connection, Object sql, Object[] values, int from, int count) {
        List<Object> parameters = new ArrayList<>();
        for (int i = from; i < from + count; i++) {
            parameters.add(values == null || i >= values.length ? null : Values.copy(values[i]));
        }
        String file = ((String) Reflect.field(Reflect.field(connection, "db"), "fileName"))
                .replaceAll("^file:|\\?.*", "");
        String database = file.isEmpty() || file.equals(":memory:") ? ":memory:"
                : new File(file).toPath().toAbsolutePath().normalize().toString();
        Channel.event("db.exec", database, Json.object("sql", sql, "params", parameters), Site.current());
    }

    /** Whether this is the outermost call into the driver. */
    private static boolean enter() {
        DEPTH.set(DEPTH.get() + 1);
        return DEPTH.get() == 1;
    }

    private static void leave() {
        DEPTH.set(DEPTH.get() - 1);
    }

    /** Opening and closing, whose statements and page writes are the driver's own. */
    private static final class Quiet extends Explained {
        @Override
        void before(Object[] arguments) {
            begin();
            enter();
        }

        @Override
        void ended() {
            leave();
            end();
        }
    }
}
