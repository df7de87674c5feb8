package dev.seawall.testkit;

/** Redis answered a {@linkplain RedisServer#call(String...) call} with an error, whose text is the message. */
public final class RedisErrorException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    RedisErrorException(String reply) {
        super(reply);
    }
}
