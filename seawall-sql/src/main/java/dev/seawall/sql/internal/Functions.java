package dev.seawall.sql.internal;

import java.util.Arrays;
import java.util.Set;
import java.util.regex.Pattern;

/** What a call can do. The catalog decides where it lists the function. Any other must be a known built-in. */
final class Functions {
    /** From the best to the worst. */
    enum Volatility {
        PURE,
        VARIES,
        WRITES
    }

    private static final Set<String> PURE = words("""
            abs acos add_months adddate addtime aes_decrypt aes_encrypt all any any_value array array_agg array_append
            array_cat array_contains array_get array_length array_slice array_to_json array_to_string ascii asin atan
            atan2 avg bin bin_to_uuid binary bit_and bit_count bit_length bit_or bit_xor bitand bitnot bitor bitxor
            bool_and bool_or btrim cardinality casewhen cast ceil ceiling char char_length character_length chr
            coalesce compress concat concat_ws conv convert convert_tz cos cot count crc32 cube cume_dist date
            date_add date_format date_part date_sub date_trunc dateadd datediff day day_of_month day_of_week
            day_of_year dayname dayofmonth dayofweek dayofyear decode degrees dense_rank elt every exists exp
            export_set extract extractvalue field find_in_set first_value floor format formatdatetime from_base64
            from_days from_unixtime generate_series greatest group_concat grouping hex hextoraw hour if ifnull
            inet6_aton inet6_ntoa inet_aton inet_ntoa insert instr interval is_ipv4 is_ipv6 is_uuid isnull iso_week
            json_agg json_array json_array_append json_array_insert json_arrayagg json_build_array json_build_object
            json_compact json_contains json_contains_path json_depth json_equals json_exists json_extract json_insert
            json_keys json_length json_merge json_merge_patch json_merge_preserve json_object json_object_agg
            json_objectagg json_overlaps json_pretty json_query json_quote json_remove json_replace json_search
            json_set json_table json_to_record json_to_recordset json_type json_unquote json_valid json_value
            jsonb_agg jsonb_build_array jsonb_build_object jsonb_object_agg jsonb_to_record jsonb_to_recordset lag
            last_day last_value lcase lead least left length lengthb listagg ln locate log log10 log2 lower lpad ltrim
            make_set makedate maketime max md5 median microsecond mid min minute mod month monthname natural_sort_key
            nth_value ntile nullif nvl nvl2 oct octet_length ord parsedatetime percent_rank percentile_cont
            percentile_disc period_add period_diff phraseto_tsquery pi plainto_tsquery point position pow power
            quarter quote radians rank rawtohex regexp_instr regexp_like regexp_replace regexp_substr repeat replace
            reverse right rollup round row row_number row_to_json rpad rtrim sec_to_time second sha sha1 sha2 sign sin
            some soundex space sqrt st_asbinary st_asgeojson st_astext st_contains st_distance st_distance_sphere
            st_geomfromtext st_intersects st_srid st_within st_x st_y std stddev stddev_pop stddev_samp str_to_date
            strcmp string_agg stringtoutf8 subdate substr substring substring_index subtime sum system_range tan time
            time_format time_to_sec timediff timestamp timestampadd timestampdiff timezone to_base64 to_char to_date
            to_days to_json to_jsonb to_number to_seconds to_timestamp to_tsquery to_tsvector translate trim trunc
            truncate ts_headline ucase uncompress unhex unnest upper utf8tostring uuid_to_bin value values var_pop
            var_samp variance websearch_to_tsquery week weekday weekofyear year yearweek""");

    private static final Set<String> VARYING = words("""
            benchmark connection_id curdate currval curtime database des_encrypt encrypt found_rows get_lock
            is_free_lock is_used_lock last_insert_id lastval load_file nextval now rand random random_bytes
            random_uuid release_all_locks release_lock row_count schema secure_rand session_id setval sleep sys_guid
            unix_timestamp user uuid uuid_short uuid_v4 uuid_v7 version""");

    /** These vary too, and need no parentheses. */
    private static final Set<String> VARYING_WORDS = words("""
            current_catalog current_date current_path current_role current_schema current_time current_timestamp
            current_user localtime localtimestamp session_user sysdate systimestamp system_user utc_date utc_time
            utc_timestamp sql_calc_found_rows tablesample system_time""");

    private static final Pattern MOVING_DATE =
            Pattern.compile("(?i)[\\s\\d:+.,{(\\[-]*+(now|today|tomorrow|yesterday)([\\s\\d:+.,})\\]-].{0,40})?");

    private static final Pattern CALL_OR_VARIABLE = Pattern.compile("(\\w+)\\(|@[`@]");

    private Functions() {}

    static Volatility of(Catalog catalog, String qualifiedName) {
        String name = qualifiedName.substring(qualifiedName.lastIndexOf('.') + 1);
        Volatility listed = catalog.functions().get(name);
        if (listed != null) {
            return listed;
        }
        if (PURE.contains(qualifiedName)) {
            return Volatility.PURE;
        }
        return isVaryingBuiltIn(qualifiedName) ? Volatility.VARIES : Volatility.WRITES;
    }

    static boolean isPureBuiltIn(String name) {
        return PURE.contains(name);
    }

    static boolean isVaryingBuiltIn(String name) {
        return VARYING.contains(name) || VARYING_WORDS.contains(name);
    }

    /** Checks an expression as MariaDB prints it: in lower case, and with parentheses after every function. */
    static boolean mayVary(String expression) {
        return CALL_OR_VARIABLE
                .matcher(expression)
                .results()
                .anyMatch(found -> found.group(1) == null || isVaryingBuiltIn(found.group(1)));
    }

    static boolean isVaryingWord(Dialect dialect, String word) {
        return VARYING_WORDS.contains(word) || (dialect != Dialect.MYSQL && word.equals("user"));
    }

    /** PostgreSQL reads some words as the present time, wherever it expects a date. */
    static boolean namesMovingDate(String text) {
        return MOVING_DATE.matcher(text).matches();
    }

    static Set<String> words(String text) {
        return Set.copyOf(Arrays.asList(text.split("\\s+")));
    }
}
