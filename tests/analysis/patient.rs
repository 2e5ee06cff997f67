use super::*;

fn birth_date(text: &str) -> Result<String, String> {
    let patient = Patient::default().with([("birth_date", text)]);
    patient.map(|patient| patient.birth_date.unwrap().to_string()).map_err(|error| error.detail)
}

#[test]
fn dates_are_read_as_people_type_them() {
    let forms = "2010-08-25|2010/8/25|20100825| 2010.08.25 |25.08.2010|8/25/2010|25 Aug 2010|August 25th, 2010\
                 |25-AUG-2010|2010-08-25T23:30:00-05:00|2010-08-25 09:15|25 August 2010 9:15";
    for text in forms.split('|') {
        assert_eq!(birth_date(text).as_deref(), Ok("2010-08-25"), "{text}");
    }
    assert_eq!(birth_date("03/03/2010").as_deref(), Ok("2010-03-03"));
    assert_eq!(birth_date("June 4 2010").as_deref(), Ok("2010-06-04"));
}

#[test]
fn doubtful_dates_are_refused_without_being_quoted() {
    assert!(birth_date("01/02/2010").unwrap_err().starts_with("birth_date: day and month could be swapped"));
    for text in ["25/08/10", "2010-02-30", "2010-25-08", "2010", "25082010", "40415", "ééééé", "12:30", "1 ju 2010"]
    {
        assert!(!birth_date(text).unwrap_err().contains(text), "{text}");
    }
    assert!(Patient::default().with([("birth_date", "2020-01-02"), ("taken_at", "2020-01-01")]).is_err());
}

#[test]
fn details_are_changed_and_cleared_and_never_shown() {
    let fields = [("patient_name", " Test\n Patient "), ("sex", "F"), ("birth_date", "2008-02-29")];
    let patient = Patient::default().with(fields).unwrap();
    assert_eq!((patient.patient_name.as_deref(), patient.age()), (Some("Test Patient"), None));
    assert_eq!(format!("{patient:?}"), "Patient { .. }");
    let age_on = |date| patient.clone().with([("taken_at", date)]).unwrap().age();
    assert_eq!([age_on("2026-02-28"), age_on("2026-03-01")], [Some(17), Some(18)]);
    assert!(patient.clone().with([("sex", "")]).unwrap().sex.is_none());
    for field in [("sex", "1"), ("height", "170"), ("patient_id", &"9".repeat(201))] {
        assert!(patient.clone().with([field]).is_err());
    }
}
