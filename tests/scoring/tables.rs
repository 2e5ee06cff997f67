use sella::landmarks;

use crate::{brief, read, refusal};

const CLEAN: &str = "S N | a.jpg: 851.5,1025 1423,1053.25 | b.jpg: 7,8 -";

#[test]
fn tables_as_people_save_them_give_the_clean_set() {
    for text in [
        "image_path,S_x,S_y,N_x,N_y\na.jpg,851.5,1025,1423,1053.25\nb.jpg,7,8,,\n",
        "\u{feff}Tracings, 2nd round\r\n\r\nIMAGE;s_X;s_Y;n_X;n_Y\r\na.jpg;851,5;1025;1423;1053,25\r\n;;;;\r\nb.jpg;7;8;;",
        "sep=;\nfile;Sella x;Sella y;Nasion x;Nasion y\na.jpg;851,5;1.025;1.423;1.053,25\nb.jpg;7;8;NA;NA\n",
        "y_N\tx_S\tsex\tx_N\tFile name\ty_S\r1053.25\t851.5\tf\t1423\ta.jpg\t1025\r\t7\tm\t\tb.jpg\t8\r",
        ",image,Sx,Sy,Nx,Ny\n0, a.jpg ,851.5,\"1,025\",\"1,423\",\"1,053.25\"\n1,b.jpg,7,8,,\n",
        "image,S_x,S_y,N_x,N_y,\na.jpg,851.5,1025,1423,1053.25\nimage,S_x,S_y,N_x,N_y,\nb.jpg,7,8,,,\n",
        "Y (px),Landmark,Image,X (px)\n1053.25,nasion,a.jpg,1423\n8,Sella (S),b.jpg,7\n1025,s,A.JPG,851.5\n",
        "```csv\nimage,S_x,S_y,N_x,N_y\na.jpg,851.5,1025,1423,1053.25\nb.jpg,7,8,,\nTotal,858.5,1033,,\n```\n",
        "image,S_x,S_y,N_x,N_y,Y_axis (deg)\na.jpg,851.5,1025,1423,1053.25,59\nb.jpg,7,8,,,\nMean,429,516.5,,,\nSD,597.15,719.13,,,",
        "// exported today\n{\"a.jpg\": {\"S\": [851.5, 1025], \"N\": [1423, 1053.25]}, \"b.jpg\": {\"S\": [7, 8]}}",
    ] {
        assert_eq!(brief(&read(text)), CLEAN, "{text}");
        let utf16 = "\u{feff}".encode_utf16().chain(text.trim_start_matches('\u{feff}').encode_utf16());
        let bytes: Vec<_> = utf16.flat_map(u16::to_le_bytes).collect();
        assert_eq!(brief(&landmarks::read("file.txt", &bytes).unwrap()), CLEAN, "{text}");
    }
}

#[test]
fn a_mark_before_three_digits_is_read_by_the_rest_of_the_file() {
    assert_eq!(brief(&read("x;y\n1,234;854,471")), "1 | file.txt: 1.234,854.471");
    assert_eq!(brief(&read("x,y\n1.234,5")), "1 | file.txt: 1.234,5");
    for doubtful in ["x;y\n1.234;854", "x;y\n1,234;854", "x,y\n\"1,234\",854"] {
        assert!(refusal(doubtful).contains("could be thousands or decimals"), "{doubtful}");
    }
}

#[test]
fn a_spreadsheets_error_is_not_taken_for_a_comment() {
    for text in ["#DIV/0!,2\n3,4", "#REF!,#REF!\n3,4", "1,2\n#NAME?,4\n5,6", "1;2\n#NV;#NV\n5;6"] {
        assert!(refusal(text).contains("is not a number"), "{text}");
    }
    assert_eq!(brief(&read("#N/A,#N/A\n1,2\n#N/A,#N/A\n# done, at last!\n3,4")), "1 2 3 4 | file.txt: - 1,2 - 3,4");
}

#[test]
fn a_faulty_first_point_is_not_taken_for_a_title() {
    for first in ["12,abc", "abc,12", "12,", "?,?", "12,13,14", "nan,nan"] {
        assert!(refusal(&format!("{first}\n1,2\n3,4")).contains("row 1"), "{first}");
    }
    assert_eq!(brief(&read("Case 12\nNA,NA\n1,2")), "1 2 | file.txt: - 1,2");
}

#[test]
fn a_film_with_the_name_of_a_statistic_is_still_a_film() {
    let set = read("image,1_x,1_y\na,10,20\nb,30,40\nMax,30,25\naverage,5,5\nMin,5,5");
    assert_eq!(set.names(), ["a", "b", "Max", "average"]);
    assert_eq!(read("image,1_x,1_y\na,-10,-20\nb,-30,-40\nMax,-10,-20").names(), ["a", "b"]);
}

#[test]
fn a_column_of_row_numbers_may_stand_anywhere() {
    for text in [
        " ,Label,X,Y\n1,a.jpg,5,6\n2,a.jpg,7,8\n3,Mean,6,7",
        "Y,X,Label, \n(px),-,,\n6,5,a.jpg,1\n8,7,a.jpg,2\nTotal,12,,3",
    ] {
        assert_eq!(brief(&read(text)), "1 2 | a.jpg: 5,6 7,8", "{text}");
    }
    assert!(refusal("x,y,\n5,6,7\n7,8,2").contains("decimal commas"));
}

#[test]
fn a_fence_does_not_shift_the_row_of_a_fault() {
    assert!(refusal("```\nx,y\n1,oops\n```").contains("row 3"));
}
