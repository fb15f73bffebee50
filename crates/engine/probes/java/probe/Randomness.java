package unmoved.probe;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Gives each source of randomness a stream of its own, so that a draw from one shifts no other. */
final class Randomness extends Hook {
    private static final int MOST_RESEEDED = 1000;
    private static final Map<String, Random> STREAMS = new HashMap<>();
    /** Generators that may outlive a test, in a static field. */
    private static final List<WeakReference<Random>> MADE = new ArrayList<>();
    /** The file that made each, which unlike its place in the list does not depend on the tests before it. */
    private static final List<Integer> MADE_AT = new ArrayList<>();
    private static final ThreadLocal<Random> SEEDED_FROM = new ThreadLocal<>();
    private static long key;

    private final String source;
    private final Site site;

    private Randomness(String source, Site site) {
        this.source = source;
        this.site = site;
    }

    static Hook atCall(String name, String descriptor, Site site) {
        boolean bare = descriptor.startsWith("()");
        String source = switch (name) {
            case "Math.random", "StrictMath.random" -> "Math.random";
            case "UUID.randomUUID" -> "uuid";
            case "ThreadLocalRandom.current" -> "ThreadLocalRandom";
            case "Collections.shuffle" -> descriptor.equals("(Ljava/util/List;)V") ? "shuffle" : null;
            case "Random.<init>", "SecureRandom.<init>", "SplittableRandom.<init>" ->
                    bare ? name.substring(0, name.indexOf('.')) : null;
            default -> null;
        };
        return source == null ? null : new Randomness(source, site);
    }

    /** Starts every stream anew, from the tracer's randomness for this process or case. */
    static synchronized void rekey() {
        try (InputStream device = new FileInputStream("/dev/urandom")) {
            byte[] bytes = device.readNBytes(8);
            key = (long) Bytes.u4(bytes, 0) << 32 ^ Bytes.u4(bytes, 4);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
        STREAMS.clear();
        for (int i = 0; i < MADE.size(); i++) {
            Random generator = MADE.get(i).get();
            if (generator != null) {
                generator.setSeed(new SplittableRandom(key + MADE_AT.get(i)).nextLong());
            }
        }
    }

    private static synchronized Random stream(String source) {
        if (!STREAMS.containsKey(source)) {
            STREAMS.put(source, new Random(new SplittableRandom(key ^ source.hashCode()).nextLong()));
        }
        return STREAMS.get(source);
    }

    private static synchronized Random kept(Random generator, Site site) {
        if (MADE.size() < MOST_RESEEDED) {
            MADE.add(new WeakReference<>(generator));
            MADE_AT.add(site.file() == null ? 0 : site.file().substring(site.file().lastIndexOf('/')).hashCode());
        }
        return generator;
    }

    @Override
    boolean replaces() {
        return true;
    }

    @Override
    Object instead(Object[] arguments) throws NoSuchAlgorithmException, ReflectiveOperationException {
        Reads.report("random", source, site);
        Random stream = stream(source);
        switch (source) {
            case "Math.random":
                return stream.nextDouble();
            case "uuid":
                return new UUID(stream.nextLong() & ~0xf000L | 0x4000L, stream.nextLong() >>> 2 | Long.MIN_VALUE);
            case "shuffle":
                Collections.shuffle((List<?>) arguments[0], stream);
                return null;
            case "Random":
                return kept(new Random(stream.nextLong()), site);
            case "SplittableRandom":
                return new SplittableRandom(stream.nextLong());
            case "SecureRandom":
                // The one algorithm whose output follows from its seed alone.
                SecureRandom secure = SecureRandom.getInstance("SHA1PRNG");
                secure.setSeed(stream.nextLong() | 1);
                return secure;
            default:
                ThreadLocalRandom local = ThreadLocalRandom.current();
                if (SEEDED_FROM.get() != stream) {
                    SEEDED_FROM.set(stream);
                    Reflect.opened(Thread.class.getDeclaredField("threadLocalRandomSeed"))
                            .setLong(Thread.currentThread(), stream.nextLong());
                }
                return local;
        }
    }
}
