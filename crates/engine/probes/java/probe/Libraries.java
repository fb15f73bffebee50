package unmoved.probe;

/** The methods of libraries that get a hook, wherever they are called from. */
final class Libraries {
    private static final String LOGGER = "java/util/logging/Logger";
    private static final String JUNIT_4 = "org/junit/runner/notification/RunNotifier";
    private static final String JUNIT_5 = "org/junit/platform/launcher/core/ExecutionListenerAdapter";
    private static final String MOCK_HANDLER = "org/mockito/internal/handler/MockHandlerImpl";
    private static final String MOCK_MAKER = "org/mockito/internal/MockitoCore";
    private static final String SELF_ATTACH = "net/bytebuddy/agent/ByteBuddyAgent";
    private static final String SUREFIRE = "org/apache/maven/plugin/surefire/booterclient/ForkStarter";
    private static final String SUREFIRE_FORK = "org/apache/maven/surefire/booter/ForkedBooter";
    private static final String SQLITE = "org/sqlite/";

    private Libraries() {}

    static boolean isHooked(String type) {
        return switch (type) {
            case LOGGER, JUNIT_4, JUNIT_5, MOCK_HANDLER, MOCK_MAKER, SELF_ATTACH, SUREFIRE, SUREFIRE_FORK -> true;
            default -> type.startsWith(SQLITE);
        };
    }

    static Hook hook(String type, String method, String descriptor) {
        return switch (type) {
            case LOGGER -> (method + descriptor).equals("log(Ljava/util/logging/LogRecord;)V")
                    ? Logging.records() : null;
            case JUNIT_4 -> JUnit.version4(method);
            case JUNIT_5 -> JUnit.platform(method);
            case MOCK_HANDLER -> method.equals("handle") ? new Mocks() : null;
            case MOCK_MAKER -> method.startsWith("mock") ? new Explained() : null;
            // Inline mocks need an agent, and would start a second JVM to attach one.
            case SELF_ATTACH -> (method + descriptor).startsWith("install()")
                    ? new Constant(Agent.instrumentation) : null;
            // Otherwise the fork watches Maven on a timer, and starts `ps` in the middle of a test.
            case SUREFIRE_FORK -> method.equals("isDebugging") ? new Constant(true) : null;
            case SUREFIRE -> method.startsWith("create") && descriptor.endsWith("/ScheduledExecutorService;")
                    ? RareTimer.inPlaceOfSurefires() : null;
            default -> Sqlite.hook(type.substring(SQLITE.length()), method, descriptor);
        };
    }
}
