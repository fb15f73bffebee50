package unmoved.probe;

import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Stands in for the timers with which Surefire watches its fork. One that is due while a test computes would make the
 * clock follow real time. This one goes off only once everything waits, which some versions need in order to end.
 */
final class RareTimer extends ScheduledThreadPoolExecutor {
    private RareTimer() {
        super(1, task -> {
            Thread thread = new Thread(task);
            thread.setDaemon(true);
            return thread;
        });
    }

    static Hook inPlaceOfSurefires() {
        return new Hook() {
            @Override
            boolean replaces() {
                return true;
            }

            @Override
            Object instead(Object[] arguments) {
                return new RareTimer();
            }
        };
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(Runnable task, long delay, long period, TimeUnit unit) {
        return super.scheduleAtFixedRate(task, 1, 1, TimeUnit.HOURS);
    }

    @Override
    public ScheduledFuture<?> scheduleWithFixedDelay(Runnable task, long delay, long period, TimeUnit unit) {
        return scheduleAtFixedRate(task, delay, period, unit);
    }
}
