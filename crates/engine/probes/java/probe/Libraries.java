package unmoved.probe;

/** The methods of libraries that get a hook, wherever they are called from. */
final class Libraries {
    private static final String LOGGER = "java/util/logging/Logger";
    private static final String JUNIT_4 = "org/junit/runner/notification/RunNotifier";
    private static final String JUNIT_5 = "org/junit/platform/launcher/core/ExecutionListenerAdapter";
    private static final String MOCK_HANDLER = "org/mockito/internal/handler/MockHandlerImpl";
    private static final String MOCK_MAKER = "org/mockito/internal/MockitoCore";
    private static final String SELF_ATTACH = "net/bytebuddy/agent/ByteBuddyAgent";
    private static final String SQLITE = "org/sqlite/";

    private Libraries() {}

    static boolean isHooked(String type) {
        return switch (type) {
            case LOGGER, JUNIT_4, JUNIT_5, MOCK_HANDLER, MOCK_MAKER, SELF_ATTACH -> true;
            default -> type.startsWith(SQLITE);
        };
    }

    static Hook hook(String type, String method, String descriptor) {
        return switch (type) {
            case LOGGER -> (method + descriptor).equals("log(Ljava/util/logging/LogRecord;)V") ? Logging.records() : null;
            case JUNIT_4 -> JUnit.version4(method);
            case JUNIT_5 -> JUnit.platform(method);
            case MOCK_HANDLER -> method.equals("handle") ? new Mocks() : null;
            case MOCK_MAKER -> method.startsWith("mock") ? new Explained() : null;
            case SELF_ATTACH -> (method + descriptor).startsWith("install()") ? Mocks.withoutAttaching() : null;
            default -> Sqlite.hook(type.substring(SQLITE.length()), method, descriptor);
        };
    }
}
