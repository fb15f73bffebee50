package unmoved.probe;

/** A method that returns this value and does nothing else. */
final class Constant extends Hook {
    private final Object value;

    Constant(Object value) {
        this.value = value;
    }

    @Override
    boolean replaces() {
        return true;
    }

    @Override
    Object instead(Object[] arguments) {
        return value;
    }
}
