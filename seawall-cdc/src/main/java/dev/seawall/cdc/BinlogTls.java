package dev.seawall.cdc;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.SSLSocketFactory;
import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Locale;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Protects a binlog connection as Debezium's {@code database.ssl} settings say. */
final class BinlogTls implements SSLSocketFactory {
    private static final String KEY_STORE = "database.ssl.keystore";
    private static final String TRUST_STORE = "database.ssl.truststore";

    private final Map<String, String> settings;
    private final SSLMode mode;

    private BinlogTls(Map<String, String> settings, SSLMode mode) {
        this.settings = settings;
        this.mode = mode;
    }

    static void configure(BinaryLogClient client, Map<String, String> settings) {
        boolean mariaDb = settings.getOrDefault("connector.class", "").contains("MariaDb");
        String name = settings.getOrDefault("database.ssl.mode", mariaDb ? "disable" : "preferred");
        SSLMode mode = switch (name.toLowerCase(Locale.ROOT).replace('-', '_')) {
            case "disable", "disabled" -> SSLMode.DISABLED;
            case "preferred" -> SSLMode.PREFERRED;
            case "trust", "required" -> SSLMode.REQUIRED;
            case "verify_ca" -> SSLMode.VERIFY_CA;
            case "verify_full", "verify_identity" -> SSLMode.VERIFY_IDENTITY;
            default -> throw new IllegalArgumentException("'" + name + "' is no sslMode of MariaDB or MySQL.");
        };
        // The client's own check of the name would trust a reverse lookup of an address.
        client.setSSLMode(mode == SSLMode.VERIFY_IDENTITY ? SSLMode.VERIFY_CA : mode);
        client.setSslSocketFactory(new BinlogTls(settings, mode));
    }

    @Override
    public SSLSocket createSocket(Socket plain) throws SocketException {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keyManagers(), trustManagers(), null);
            SSLSocket socket = (SSLSocket) context.getSocketFactory()
                    .createSocket(plain, settings.get("database.hostname"), plain.getPort(), /* autoClose= */ true);
            if (mode == SSLMode.VERIFY_IDENTITY) {
                SSLParameters parameters = socket.getSSLParameters();
                parameters.setEndpointIdentificationAlgorithm("HTTPS");
                socket.setSSLParameters(parameters);
            }
            return socket;
        } catch (GeneralSecurityException | IOException e) {
            SocketException failure = new SocketException("TLS cannot be set up: " + e.getMessage());
            failure.initCause(e);
            throw failure;
        }
    }

    private KeyManager @Nullable [] keyManagers() throws GeneralSecurityException {
        String file = settings.getOrDefault(KEY_STORE, System.getProperty("javax.net.ssl.keyStore"));
        if (file == null) {
            return null;
        }
        String password =
                settings.getOrDefault(KEY_STORE + ".password", System.getProperty("javax.net.ssl.keyStorePassword"));
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(load(file, password), password == null ? null : password.toCharArray());
        return keys.getKeyManagers();
    }

    private TrustManager[] trustManagers() throws GeneralSecurityException {
        if (mode == SSLMode.PREFERRED || mode == SSLMode.REQUIRED) {
            return new TrustManager[] {new AnyCertificate()};
        }
        String file = settings.get(TRUST_STORE);
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(file == null ? null : load(file, settings.get(TRUST_STORE + ".password")));
        return trust.getTrustManagers();
    }

    private static KeyStore load(String file, @Nullable String password) throws GeneralSecurityException {
        try {
            return KeyStore.getInstance(new File(file), password == null ? null : password.toCharArray());
        } catch (IOException e) {
            throw new GeneralSecurityException("Cannot read " + file, e);
        }
    }

    /** For the modes that ask for encryption and for no check of the server. */
    private static final class AnyCertificate implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) {}

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
