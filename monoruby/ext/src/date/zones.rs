//! The offsets that zones' names and numbers stand for.

use monoruby_vm::{RString, Result, Value, Vm, primitive, sym};

/// Minutes east of UTC, and the names that Ruby takes to mean that.
const NAMED_ZONES: &[(i64, &str)] = &[
    (-720, "y,aoe,dateline,idlw"),
    (-660, "x,nt,nut,sst,samoa"),
    (-600, "w,ckt,hst,ahst,hast,taht,hawaiian"),
    (-540, "v,hdt,yst,akst,gamt,hadt,alaskan"),
    (-510, "mart"),
    (-480, "u,pst,ydt,akdt,pacific"),
    (-420, "t,mst,pdt,mountain,us mountain"),
    (-360, "s,cst,mdt,east,galt,central,central america,mexico,canada central"),
    (-300, "r,act,cdt,cot,ect,est,pet,cist,easst,eastern,sa pacific,us eastern"),
    (-240, "q,ast,bot,clt,edt,fkt,gyt,vet,cidst,atlantic,pacific sa,sa western"),
    (-210, "newfoundland"),
    (-180, "p,adt,art,brt,gft,srt,uyt,clst,fkst,pmst,pyst,rott,warst,e. south america,sa eastern,greenland"),
    (-150, "nst"),
    (-120, "o,at,fnt,wgt,brst,pmdt,uyst,mid-atlantic"),
    (-90, "ndt"),
    (-60, "n,cvt,egt,azot,wgst,azores,cape verde"),
    (0, "z,ut,wt,gmt,utc,wet,egst,azost,greenwich"),
    (60, "a,bst,cet,fwt,met,mez,swt,wat,mewt,west,central europe,central european,w. central africa,romance"),
    (60, "w. europe"),
    (120, "b,cat,eet,fle,fst,gtb,cest,mest,sast,wast,mesz,egypt,south africa,jerusalem,e. europe"),
    (180, "c,bt,eat,fet,idt,msk,trt,eest,syot,e. africa,arab,arabic,russian"),
    (210, "irst,iran"),
    (240, "d,azt,get,msd,mut,ret,sct,kuyt,samt,caucasus,arabian"),
    (270, "aft,irdt,afghanistan"),
    (300, "e,mvt,pkt,tft,tjt,tmt,uzt,aqtt,azst,mawt,orat,yekt,west asia,ekaterinburg"),
    (330, "ist,india"),
    (345, "npt,nepal"),
    (360, "f,btt,iot,kgt,almt,omst,qyzt,vost,yekst,central asia,sri lanka,n. central asia"),
    (390, "cct,mmt,myanmar"),
    (420, "g,cxt,ict,wib,davt,hovt,krat,novt,novst,omsst,se asia,north asia"),
    (480, "h,bnt,hkt,myt,pht,sgt,awst,cast,chot,irkt,ulat,wadt,hovst,krast,china,wita,malay peninsula"),
    (480, "w. australia,north asia east,taipei"),
    (525, "acwst"),
    (540, "i,jst,kst,pwt,tlt,wit,awdt,yakt,chost,irkst,ulast,tokyo,yakutsk,korea"),
    (570, "acst,cen. australia,aus central"),
    (600, "k,gst,pgt,aest,chst,chut,ddut,vlat,yapt,yakst,e. australia,west pacific,tasmania,aus eastern"),
    (600, "vladivostok"),
    (630, "acdt,lhst"),
    (660, "l,nct,nft,sbt,vut,aedt,eadt,kost,lhdt,magt,pont,sakt,sret,vlast,central pacific"),
    (720, "m,fjt,mht,nrt,nzt,tvt,wft,anat,gilt,nfdt,nzst,pett,wakt,anast,magst,petst,new zealand,fiji,idle"),
    (765, "chast"),
    (780, "tkt,tot,fjst,nzdt,phot,tonga"),
    (825, "chadt"),
    (840, "lint,tost"),
];

thread_local! {
    static OFFSETS: std::collections::HashMap<&'static str, i64> =
        NAMED_ZONES.iter().flat_map(|&(minutes, names)| names.split(',').map(move |name| (name, minutes * 60))).collect();
}

fn named_offset(zone: &str) -> Option<i64> {
    let words = zone.split_ascii_whitespace().collect::<Vec<_>>();
    let (name, saving) = match &words[..] {
        [name @ .., "standard", "time"] => (name, 0),
        [name @ .., "daylight", "time"] | [name @ .., "dst"] => (name, 3600),
        name => (name, 0),
    };
    OFFSETS.with(|offsets| Some(offsets.get(&name.join(" ")[..])? + saving))
}

fn leading_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Seconds as a numerator and a denominator, from `+9`, `+0930`, `GMT+09:30:00` or `+9.5`.
fn numeric_offset(zone: &str) -> Option<(i64, i64)> {
    const FRACTION_DIGITS: usize = 7;
    let zone = zone.strip_prefix("gmt").or(zone.strip_prefix("utc")).unwrap_or(zone);
    let (sign, zone) = zone.strip_prefix('+').map(|it| (1, it)).or(zone.strip_prefix('-').map(|it| (-1, it)))?;
    let (digits, rest) = leading_digits(zone);
    let below = |digits: &str, limit| {
        if digits.is_empty() { Some(0) } else { digits.parse().ok().filter(|&it: &i64| it < limit) }
    };
    if let Some(rest) = rest.strip_prefix(':') {
        let (minutes, rest) = leading_digits(rest);
        let seconds = rest.strip_prefix(':').map_or("", |rest| leading_digits(rest).0);
        return Some((sign * (below(digits, 24)? * 3600 + below(minutes, 60)? * 60 + below(seconds, 60)?), 1));
    }
    if let Some(rest) = rest.strip_prefix([',', '.']) {
        let fraction = leading_digits(rest).0;
        let (kept, dropped) = fraction.split_at(fraction.len().min(FRACTION_DIGITS));
        let scale = 10_i64.pow(kept.len() as u32);
        let kept = below(kept, scale)?;
        let rounds_up = dropped.bytes().next().is_some_and(|digit| i64::from(digit - b'0') + kept % 2 > 5);
        return Some((sign * (below(digits, 24)? * scale + kept + i64::from(rounds_up)) * 3600, scale));
    }
    let hours_end = 2 - digits.len() % 2;
    let field = |start: usize, end: usize| digits.get(start..end).and_then(|it| it.parse::<i64>().ok()).unwrap_or(0);
    let seconds =
        field(0, hours_end) * 3600 + field(hours_end, hours_end + 2) * 60 + field(hours_end + 2, hours_end + 4);
    Some((sign * seconds, 1))
}

/// Seconds east of UTC, as an Integer or a Rational, or nil.
#[primitive]
pub(super) fn date_zone_offset(vm: &mut Vm, zone: RString) -> Result<Value> {
    let zone = zone.to_string_lossy().to_ascii_lowercase();
    match numeric_offset(&zone).or_else(|| Some((named_offset(&zone)?, 1))) {
        None => Ok(Value::NIL),
        Some((seconds, scale)) if seconds % scale == 0 => Ok(Value::fixnum(seconds / scale)),
        Some((seconds, scale)) => vm.send(Value::fixnum(seconds), sym!("quo"), &[Value::fixnum(scale)]),
    }
}

/// The length of the zone that starts `text`, as `%z` reads it.
pub(super) fn zone_length(text: &[u8]) -> Option<usize> {
    let run = |from: usize, accepts: fn(&u8) -> bool| from + text[from..].iter().take_while(|it| accepts(it)).count();
    let word = |at: usize, word: &str| {
        text.get(at..at + word.len()).filter(|it| it.eq_ignore_ascii_case(word.as_bytes())).map(|_| at + word.len())
    };
    let digits_after = |at: usize, marks: &[u8]| {
        text.get(at)
            .filter(|it| marks.contains(it))
            .map(|_| run(at + 1, u8::is_ascii_digit))
            .filter(|&end| end > at + 1)
    };
    let ends_word = |&at: &usize| text.get(at).is_none_or(|it| !it.is_ascii_alphanumeric() && *it != b'_');

    if let Some(hours) = ["gmt", "utc", "ut", ""].into_iter().find_map(|it| digits_after(word(0, it)?, b"+-")) {
        let minutes = digits_after(hours, b",.:");
        return Some(minutes.map_or(hours, |minutes| digits_after(minutes, b":").unwrap_or(minutes)));
    }
    let phrase = run(0, |it| it.is_ascii_alphabetic() || it.is_ascii_whitespace() || *it == b'.');
    let long_name = (1..phrase).rev().find_map(|at| {
        let season = word(at, "standard").or(word(at, "daylight"))?;
        word(Some(run(season, u8::is_ascii_whitespace)).filter(|&end| end > season)?, "time").filter(ends_word)
    });
    let letters = Some(run(0, u8::is_ascii_alphabetic)).filter(|&end| end > 0);
    long_name.or_else(|| word(letters?, " dst").filter(ends_word)).or(letters.filter(ends_word))
}
