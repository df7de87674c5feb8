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
            abs acos adddate addtime all any any_value array array_agg array_contains array_length array_to_json
            array_to_string ascii asin atan atan2 avg bin bin_to_uuid binary bit_and bit_count bit_length bit_or bit_xor
            bitand bitor bool_and bool_or cardinality casewhen cast ceil ceiling char char_length character_length chr
            coalesce concat concat_ws conv convert convert_tz cos count crc32 cube cume_dist date date_add date_format
            date_part date_sub date_trunc dateadd datediff day day_of_month dayname dayofmonth dayofweek dayofyear decode
            degrees dense_rank elt every exists exp extract field find_in_set first_value floor format formatdatetime
            from_base64 from_days from_unixtime generate_series greatest group_concat grouping hex hour if ifnull
            inet_aton inet_ntoa instr isnull json_agg json_array json_arrayagg json_build_array json_build_object
            json_contains json_contains_path json_extract json_keys json_length json_merge_patch json_merge_preserve
            json_object json_object_agg json_objectagg json_overlaps json_query json_quote json_remove json_replace
            json_set json_type json_unquote json_valid json_value jsonb_agg jsonb_build_array jsonb_build_object
            jsonb_object_agg lag last_day last_value lcase lead least left length listagg ln locate log log10 log2 lower
            lpad ltrim makedate max md5 median mid min minute mod month monthname nth_value ntile nullif nvl nvl2
            octet_length percent_rank percentile_cont percentile_disc pi position pow power quarter radians rank
            regexp_instr regexp_like regexp_replace regexp_substr repeat replace reverse right rollup round row row_number
            row_to_json rpad rtrim sec_to_time second sha1 sha2 sign sin some soundex space sqrt st_astext st_contains
            st_distance st_distance_sphere st_geomfromtext st_x st_y std stddev stddev_pop stddev_samp str_to_date strcmp
            string_agg subdate substr substring substring_index subtime sum tan time time_format time_to_sec timediff
            timestamp timestampadd timestampdiff timezone to_base64 to_char to_date to_days to_json to_jsonb to_number
            to_timestamp translate trim trunc truncate ucase unhex unnest upper uuid_to_bin value values var_pop var_samp
            variance week weekday weekofyear year yearweek""");

    private static final Set<String> VARYING = words("""
            benchmark connection_id curdate currval curtime database found_rows get_lock is_free_lock last_insert_id
            lastval nextval now rand random random_uuid release_lock row_count schema secure_rand session_id setval sleep
            sys_guid unix_timestamp user uuid uuid_short version""");

    /** These vary too, and need no parentheses. */
    private static final Set<String> VARYING_WORDS = words("""
            current_catalog current_date current_path current_role current_schema current_time current_timestamp
            current_user localtime localtimestamp session_user sysdate systimestamp system_user utc_date utc_time
            utc_timestamp sql_calc_found_rows tablesample system_time""");

    private static final Pattern MOVING_DATE =
            Pattern.compile("(?i)[\\s\\d:+.,{(\\[-]*+(now|today|tomorrow|yesterday)([\\s\\d:+.,})\\]-].{0,40})?");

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
        return VARYING.contains(qualifiedName) || VARYING_WORDS.contains(qualifiedName)
                ? Volatility.VARIES
                : Volatility.WRITES;
    }

    static boolean isPureBuiltIn(String name) {
        return PURE.contains(name);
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
